package dev.weir.bench;

import dev.weir.testing.Local;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** {@code weir replay} on a day of ten million Combined lines from a million callers, in a heap of 1 GB. */
final class ReplayBench {
    private static final int LINES = 10_000_000;
    private static final int CALLERS = 1_000_000;
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("dd/MMM/yyyy:HH:mm:ss Z", Locale.US).withZone(ZoneOffset.UTC);

    private ReplayBench() {}

    static void run() {
        Path folder = Local.folder("replay");
        Path log = Local.io(() -> write(folder.resolve("access.log")));
        System.out.printf("%n### Replaying ten million lines%n%n");
        for (String rate : List.of("10/min", "100/day")) {
            Path settings = Local.io(() -> Files.writeString(
                    folder.resolve("settings"),
                    "ratelimit.policy.api.paths=/api/*\nratelimit.policy.api.rate=" + rate));
            long start = System.nanoTime();
            String report = Local.run(
                    "env",
                    "JAVA_TOOL_OPTIONS=-Xmx1g",
                    Local.project().resolve("bin/weir").toString(),
                    "replay",
                    "--settings",
                    settings.toString(),
                    log.toString());
            System.out.printf(
                    Locale.ROOT,
                    "At %s: %,.0f lines a second.%n",
                    rate,
                    LINES * 1e9 / (double) (System.nanoTime() - start));
            report.lines()
                    .filter(line -> line.contains("Refuses") || line.contains("Note"))
                    .forEach(System.out::println);
        }
        Local.io(() -> Files.deleteIfExists(log));
    }

    /** Each tenth line is of the next new caller, and the others favour a few. */
    private static Path write(Path log) throws IOException {
        Random random = new Random(1);
        try (Writer out = Files.newBufferedWriter(log)) {
            for (int line = 0; line < LINES; line++) {
                int caller = line % 10 == 0 ? line / 10 : (int) (CALLERS * Math.pow(random.nextDouble(), 3));
                out.write("10." + (caller >> 16) + "." + ((caller >> 8) & 255) + "." + (caller & 255) + " - - ["
                        + TIME.format(Instant.ofEpochSecond(1_900_000_000 + line * 86_400L / LINES - random.nextInt(3)))
                        + "] \"GET /api/orders/"
                        + random.nextInt(100_000) + " HTTP/1.1\" 200 512 \"-\" \"Mozilla/5.0 (X11; Linux x86_64)\"\n");
            }
        }
        return log;
    }
}
