package dev.weir.bench;

import static java.util.stream.Collectors.joining;

import dev.weir.bench.Traffic.Outcomes;
import dev.weir.testing.Local;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Draws the manual's chart of a flood, with a line for each kind of protection. */
final class FloodChart {
    private static final List<String> COLOURS = List.of("#b3261e", "#8a8a8a", "#0b57d0");
    private static final int PIXELS_A_SECOND = 10;
    private static final int HEIGHT = 120;

    private FloodChart() {}

    static void write(Map<String, Outcomes> lines, int seconds, Path file) {
        List<String> names = List.copyOf(lines.keySet());
        List<Outcomes> outcomes = List.copyOf(lines.values());
        String legend = IntStream.range(0, names.size())
                .mapToObj(line -> "<text x='%d' y='20' fill='%s'>&#9632; %s</text>\n"
                        .formatted(
                                50 + 200 * line,
                                COLOURS.get(line),
                                names.get(line).replace("`", "")))
                .collect(joining());
        String svg =
                "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 680 400' font-family='sans-serif' font-size='13'>\n"
                        + "<rect width='680' height='400' fill='white'/>\n"
                        + legend
                        + panel(60, "Requests served each second", 120, outcomes, seconds, Outcomes::served)
                        + panel(
                                240,
                                "Share of a modest caller's requests that is served, in percent",
                                100,
                                outcomes,
                                seconds,
                                second -> second.of("modest").percentServed())
                        + "</svg>\n";
        Local.io(() -> Files.writeString(file, svg));
    }

    private static String panel(
            int top, String title, int most, List<Outcomes> lines, int seconds, ToDoubleFunction<Outcomes> figure) {
        StringBuilder svg = new StringBuilder("""
                <g transform='translate(50 %d)'><text y='-12'>%s</text><path d='M0 0V%d h%d' fill='none' stroke='black'/>
                <text x='-6' y='5' text-anchor='end'>%d</text><text x='-6' y='%3$d' text-anchor='end'>0</text>
                """.formatted(top, title, HEIGHT, seconds * PIXELS_A_SECOND, most));
        for (int at = 0; at <= seconds; at += 10) {
            svg.append("<text x='%d' y='%d' text-anchor='middle'>%d s</text>\n"
                    .formatted(at * PIXELS_A_SECOND, HEIGHT + 18, at));
        }
        for (int line = 0; line < lines.size(); line++) {
            Outcomes outcomes = lines.get(line);
            String points = IntStream.range(0, seconds)
                    .mapToObj(at -> at * PIXELS_A_SECOND + ","
                            + Math.round(HEIGHT
                                    * (1 - Math.min(1, figure.applyAsDouble(outcomes.between(at, at + 1)) / most))))
                    .collect(joining(" "));
            svg.append("<polyline points='%s' fill='none' stroke='%s' stroke-width='2'/>\n"
                    .formatted(points, COLOURS.get(line)));
        }
        return svg + "</g>\n";
    }
}
