package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine;

/** The entry point. */
@CommandLine.Command(
        name = "weir",
        description = "Checks Weir's settings, and replays access logs through them.",
        subcommands = {CheckCommand.class, ReplayCommand.class})
public final class Main {
    /** Held, because the log forgets the level of a logger that nothing refers to. */
    private static final java.util.logging.Logger LIBRARY_LOG = java.util.logging.Logger.getLogger("dev.weir");

    @CommandLine.Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    private Main() {}

    public static void main(String[] arguments) {
        System.exit(run(new PrintWriter(System.out, true, UTF_8), new PrintWriter(System.err, true, UTF_8), arguments));
    }

    static int run(PrintWriter out, PrintWriter err, String... arguments) {
        // The commands print the library's warnings themselves.
        LIBRARY_LOG.setLevel(java.util.logging.Level.OFF);
        CommandLine commands =
                new CommandLine(new Main()).setOut(out).setErr(err).setExpandAtFiles(false);
        commands.setExecutionExceptionHandler((thrown, command, parsed) -> {
            if (!(thrown instanceof IllegalArgumentException || thrown instanceof IOException)) {
                throw thrown;
            }
            err.println(Terminal.safe("weir: " + (thrown instanceof IOException ? thrown : thrown.getMessage())));
            return 1;
        });
        return commands.execute(arguments);
    }

    /** A file that is not there is bad usage. */
    static Path existing(Path file, CommandLine.Model.CommandSpec command) {
        if (!Files.isReadable(file) || Files.isDirectory(file)) {
            throw new CommandLine.ParameterException(
                    command.commandLine(), Terminal.safe("There is no readable file " + file));
        }
        return file;
    }
}
