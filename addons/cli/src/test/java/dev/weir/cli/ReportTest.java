package dev.weir.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weir.testing.ChildJvm;
import dev.weir.testing.Local;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The report says what the replay did, and its suggestions are ones to follow. */
class ReportTest {
    private static String line(int caller, int second, int status) {
        return "10.%d.%d.%d - - [%s] \"POST /login HTTP/1.1\" %d 5 \"-\" \"agent %d\"\n"
                .formatted(
                        caller >> 16,
                        (caller >> 8) & 255,
                        caller & 255,
                        Instant.ofEpochSecond(1_900_000_000L + second),
                        status,
                        caller);
    }

    private static Path log(int lines, IntFunction<String> line) {
        return Cli.file(IntStream.range(0, lines).mapToObj(line).collect(joining()));
    }

    @Test
    void aLoginsLimitIsNotRaisedForItsGuesser() {
        Path log = log(
                1334,
                caller -> line(caller + 1, caller / 2, 401).repeat(caller % 100 == 0 ? 2 : 0)
                        + line(caller + 1, caller / 2, 200)
                        + (caller < 400 ? line(0, caller / 2, 401) : ""));
        assertThat(Cli.replay(
                                Cli.settings("login.paths=/login", "login.rate=5/15min", "login.refund-on=2xx"),
                                "--suggest",
                                log)
                        .out())
                .contains("login.rate=3/15min", "would still refuse ip=10.0.0.0: 397 of 400");
    }

    @Test
    void aBucketsPeakIsOverItsBurstJustForThoseWhomItRefuses() {
        Path settings = Cli.settings("api.paths=/*", "api.rate=1/5s burst 10");
        assertThat(Cli.replay(
                                settings,
                                "--suggest",
                                log(
                                        60,
                                        second ->
                                                line(1, second, 200) + (second % 10 == 0 ? line(2, second, 200) : "")))
                        .out())
                .contains(
                        "1 of 2 callers",
                        "50% up to 1,",
                        "all up to 49.",
                        "api.rate=1/5s burst 49",
                        "# Refuses 0 of 66");
    }

    @Test
    void aBlockedCallerIsNamedAndAClosedPathIsLeftAlone() {
        Path log = log(100, i -> line(i % 10, i, 200));
        assertThat(Cli.replay(Cli.settings("api.paths=/*", "api.rate=100/s", "api.block=10.0.0.3"), log)
                        .out())
                .contains("10 of 100 requests", "1 of 10 callers", "ip=10.0.0.3: 10 of 10");
        assertThat(Cli.replay(Cli.settings("api.paths=/*", "api.rate=0/s"), "--suggest", log)
                        .out())
                .contains("nothing to suggest");
    }

    @Test
    void aDigestComesWithALineAndALongListSaysHowManyMoreThereAre() throws IOException {
        Path settings = Cli.settings("api.paths=/*", "api.rate=1/h", "api.key=header:User-Agent");
        Path log = log(248, i -> line(i / 2, i, 200));
        Path page = Local.folder("cli").resolve("report.html");
        assertThat(Cli.replay(settings, "--html", page, log).out())
                .contains("first refused on line 2 of " + log, "and 114 more", "peak is the smallest limit");
        assertThat(Files.readString(page)).contains("line 2 of", "and 114 more", "peak is the smallest limit");
        Cli nowhere = Cli.replay(settings, "--html", page.resolveSibling("missing/report.html"), log);
        assertThat(nowhere.out()).isEmpty();
        assertThat(nowhere.err()).contains("a folder that exists");
    }

    @Test
    void aHeapThatIsTooSmallGivesNoFiguresAndNamesOneThatDoes() {
        String[] arguments = {
            "replay",
            "--settings",
            Cli.settings("api.paths=/*", "api.rate=1/day").toString(),
            log(300_000, i -> line(i % 200_000, i / 100, 200)).toString()
        };
        Throwable stopped = catchThrowable(() -> Local.run(ChildJvm.command("40m", Main.class, arguments)));
        assertThat(stopped).hasMessageContaining("is too small").hasMessageNotContaining("Refuses");
        String named = stopped.getMessage().replaceFirst("(?s).*=-Xmx(\\d+m).*", "$1");
        assertThat(Local.run(ChildJvm.command(named, Main.class, arguments))).contains("Refuses 100,000 of 300,000");
    }
}
