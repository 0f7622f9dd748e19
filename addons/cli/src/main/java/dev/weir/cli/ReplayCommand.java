package dev.weir.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.weir.Policy;
import dev.weir.cli.log.LineFormat;
import dev.weir.cli.log.Logs;
import dev.weir.cli.log.Times;
import dev.weir.config.internal.ConfigEntry;
import dev.weir.config.internal.SettingName;
import dev.weir.config.internal.Settings;
import dev.weir.internal.path.PathPattern;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** {@code weir replay}. */
@CommandLine.Command(
        name = "replay",
        description =
                "Puts the requests of access logs through the policies, on the log's clock, and tells whom they refuse.")
final class ReplayCommand implements Callable<Integer> {
    @CommandLine.Spec
    CommandLine.Model.@Nullable CommandSpec spec;

    @CommandLine.Option(
            names = "--settings",
            required = true,
            paramLabel = "FILE",
            description = "The settings file, as properties or YAML.")
    Path settings = Path.of("");

    @CommandLine.Option(
            names = "--context-path",
            paramLabel = "P",
            description = "Where the application was, such as /shop.")
    String contextPath = "";

    @CommandLine.Option(
            names = "--format",
            paramLabel = "PATTERN",
            description = "A Tomcat or nginx pattern, if the log is of no form that is known.")
    String format = "common";

    @CommandLine.Option(
            names = "--zone",
            paramLabel = "ZONE",
            description = "The zone of times that have no offset, such as Europe/Berlin.")
    @Nullable
    ZoneId zone;

    @CommandLine.Option(names = "--json", description = "Prints JSON.")
    boolean json;

    @CommandLine.Option(names = "--html", paramLabel = "OUT", description = "Also writes a page with charts.")
    @Nullable
    Path html;

    @CommandLine.Option(names = "--suggest", description = "Also prints settings that would spare 99.9%% of callers.")
    boolean suggest;

    @CommandLine.Parameters(
            arity = "1..*",
            paramLabel = "LOG",
            description = "A log, gzipped or not; - is standard input.")
    List<Path> logs = new ArrayList<>();

    @CommandLine.Mixin
    SettingsOptions options = new SettingsOptions();

    @Override
    public Integer call() throws IOException {
        requireNewPage();
        HeapWatch heap = new HeapWatch();
        try {
            replay(heap);
        } catch (OutOfMemoryError e) {
            throw heap.tooSmall();
        }
        return 0;
    }

    private void replay(HeapWatch heap) throws IOException {
        CommandLine.Model.CommandSpec command = requireNonNull(spec);
        SettingsFile file = new SettingsFile(Main.existing(settings, command), options.profile, options.resolvers);
        Settings enforced = enforced(file, Map.of());
        List<String> doubts = Stream.of(file.warnings, file.notes)
                .flatMap(List::stream)
                .distinct()
                .toList();
        List<Map.Entry<String, Path>> files = new ArrayList<>();
        for (Path log : logs) {
            files.add(
                    log.toString().equals("-")
                            ? Map.entry("standard input", spool(System.in))
                            : Map.entry(log.toString(), rereadable(log)));
        }
        Times times = new Times(requireNonNullElse(zone, ZoneOffset.UTC));
        Logs read = new Logs(
                files,
                lineFormat(enforced, times),
                Terminal.progressBar(command.commandLine().getErr()).andThen(heap::check));
        Scenario scenario = new Scenario(file, enforced, read, PathPattern.segments(contextPath.strip()));
        Survey survey = new Survey(scenario);
        Callers callers = new Callers();
        Replay replay = new Replay(scenario, survey, callers);
        replay.notes.addAll(doubts);
        if (zone == null && times.hasAssumedZone()) {
            replay.notes.add(
                    "The log's times have no offset, and were taken as UTC. If they are local, name their zone with --zone.");
        }

        String suggested = null;
        if (suggest) {
            Suggestion suggestion = new Suggestion(file, replay);
            Scenario tried = new Scenario(file, enforced(file, suggestion.rates()), read, scenario.contextPath());
            suggested = suggestion.text(suggestion.rates().isEmpty() ? replay : new Replay(tried, survey, callers));
        }
        command.commandLine()
                .getOut()
                .println(Terminal.safe(json ? JsonReport.of(replay, suggested) : TextReport.of(replay, suggested)));
        if (html != null) {
            Files.writeString(html, HtmlReport.of(replay, suggested));
        }
    }

    private Supplier<LineFormat> lineFormat(Settings enforced, Times times) {
        Supplier<LineFormat> ofEachFile = () -> LineFormat.of(format, Scenario.headersReadBy(enforced), times);
        try {
            // A wrong pattern is bad usage, so it is tried before any log is.
            requireNonNull(ofEachFile.get());
            return ofEachFile;
        } catch (IllegalArgumentException e) {
            throw new CommandLine.ParameterException(requireNonNull(spec).commandLine(), e.getMessage(), e);
        }
    }

    /** With its file name forgotten, {@code --html *.log} would take the first log for the page. */
    private void requireNewPage() throws IOException {
        if (html != null
                && (Files.isDirectory(html)
                        || !Files.isDirectory(
                                requireNonNull(html.toAbsolutePath().getParent())))) {
            throw new CommandLine.ParameterException(
                    requireNonNull(spec).commandLine(),
                    Terminal.safe("--html needs a file in a folder that exists, and " + html + " is none"));
        }
        if (html != null
                && Files.isRegularFile(html)
                && Files.size(html) > 0
                && !html.toString().matches("(?i).*\\.html?")) {
            throw new CommandLine.ParameterException(
                    requireNonNull(spec).commandLine(), "--html would overwrite " + html + ", which is no page");
        }
    }

    /** A log may be read more than once, which a pipe does not allow. */
    private Path rereadable(Path log) throws IOException {
        if (Files.isRegularFile(Main.existing(log, requireNonNull(spec)))) {
            return log;
        }
        try (InputStream pipe = new FileInputStream(log.toFile())) {
            return spool(pipe);
        }
    }

    private static Path spool(InputStream in) throws IOException {
        Path copy = Files.createTempFile("weir-replay", ".log");
        copy.toFile().deleteOnExit();
        try (OutputStream out = Files.newOutputStream(copy)) {
            in.transferTo(out);
        }
        return copy;
    }

    /** The file's settings without Redis, with shadow policies enforced, and with other rates by policy id. */
    private static Settings enforced(SettingsFile file, Map<String, String> rates) throws IOException {
        List<ConfigEntry> entries = new ArrayList<>(file.entries);
        entries.removeIf(entry -> SettingName.likeliest(entry.name())
                .filter(name -> name.setting().matches("(redis|jdbc)\\..*"))
                .isPresent());
        List<ConfigEntry> changes = new ArrayList<>();
        BiConsumer<String, String> change = (name, value) ->
                changes.add(new ConfigEntry("ratelimit.policy." + name, value, "replay", Long.MAX_VALUE, false));
        file.read(entries).policies().stream()
                .filter(policy -> policy.definition().mode() == Policy.Mode.SHADOW)
                .forEach(policy -> change.accept(policy.definition().id() + ".mode", "enforce"));
        rates.forEach((id, rate) -> change.accept(id + ".rate", rate));
        entries.addAll(0, changes);
        return file.read(entries);
    }
}
