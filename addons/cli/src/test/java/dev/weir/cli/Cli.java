package dev.weir.cli;

import static java.util.stream.Collectors.joining;

import dev.weir.testing.Local;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** One run of the command line in this JVM. */
record Cli(int exit, String out, String err) {
    static Cli run(Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exit = Main.run(
                new PrintWriter(out, true),
                new PrintWriter(err, true),
                Stream.of(arguments).map(Object::toString).toArray(String[]::new));
        return new Cli(exit, out.toString(), err.toString());
    }

    static Path file(String text) {
        return Local.io(() -> Files.writeString(Files.createTempFile(Local.folder("cli"), "file", ".txt"), text));
    }

    /** From lines that leave out "ratelimit.policy.", unless they begin with "ratelimit.". */
    static Path settings(String... lines) {
        return file(Stream.of(lines)
                .map(line -> line.startsWith("ratelimit.") ? line : "ratelimit.policy." + line)
                .collect(joining("\n")));
    }

    static Cli replay(Path settings, Object... more) {
        return run(Stream.concat(Stream.of("replay", "--settings", settings), Stream.of(more))
                .toArray());
    }
}
