package dev.weir.cli;

import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The report's two charts, as SVG. They hold numbers and dates only. */
final class Charts {
    private static final int LEFT = 60;
    private static final int WIDTH = 930;
    private static final int FLOOR = 160;
    private static final int HEIGHT = 135;
    private static final int BINS_ON_A_SIDE = 8;

    private final StringBuilder svg;

    private Charts(String label) {
        this.svg = new StringBuilder(
                "<div class=\"chart\"><svg viewBox=\"0 0 1000 185\" role=\"img\" aria-label=\"" + label + "\">");
    }

    static String history(History history) {
        Charts chart = new Charts("Requests over time");
        long top = IntStream.range(0, history.steps)
                .mapToLong(i -> history.admitted[i] + history.refused[i])
                .max()
                .orElse(1);
        double step = (double) WIDTH / history.steps;
        for (int i = 0; i < history.steps; i++) {
            double admitted = (double) HEIGHT * (double) history.admitted[i] / (double) top;
            chart.bar("admitted", LEFT + i * step, step * 0.85, 0, admitted);
            chart.bar(
                    "refused",
                    LEFT + i * step,
                    step * 0.85,
                    admitted,
                    (double) HEIGHT * (double) history.refused[i] / (double) top);
        }
        chart.text(LEFT - 8, FLOOR - HEIGHT + 4, "end", Terminal.count(top));
        chart.text(LEFT - 8, FLOOR, "end", "0");
        chart.text(LEFT, FLOOR + 18, "start", TextReport.moment(history.startSecond));
        chart.text(
                LEFT + WIDTH,
                FLOOR + 18,
                "end",
                TextReport.moment(history.startSecond + history.steps * history.stepSeconds));
        return chart.svg + "</svg></div>";
    }

    /** The limit is the edge of a bin, so that no bar has callers from both sides of it. */
    static String spread(Peaks peaks) {
        long limit = peaks.rate.capacity;
        long[] edges = LongStream.concat(edges(1, Math.max(1, limit)), edges(Math.max(1, limit), peaks.percentile(1)))
                .distinct()
                .sorted()
                .toArray();
        long[] callers = IntStream.range(0, edges.length)
                .mapToLong(i -> peaks.callersBetween(i == 0 ? 0 : edges[i - 1], edges[i]))
                .toArray();
        double top = Math.log1p((double) LongStream.of(callers).max().orElse(1));
        double step = (double) WIDTH / edges.length;
        Charts chart = new Charts("Callers by their peak");
        for (int i = 0; i < edges.length; i++) {
            double x = LEFT + i * step;
            double height = (HEIGHT - 10) * Math.log1p((double) callers[i]) / top;
            chart.bar(edges[i] > limit ? "refused" : "admitted", x + step * 0.08, step * 0.84, 0, height);
            chart.text(x + step / 2, FLOOR - height - 5, "middle", callers[i] == 0 ? "" : Terminal.count(callers[i]));
            chart.text(
                    x + step / 2,
                    FLOOR + 18,
                    "middle",
                    (i > 0 && edges[i] > edges[i - 1] + 1 ? "≤" : "") + Terminal.count(edges[i]));
            if (edges[i] == limit) {
                chart.bar("limit", x + step - 1, 2, 0, FLOOR);
                chart.text(x + step - 6, 12, "end", "limit " + Terminal.count(limit));
            }
        }
        return chart.svg + "</svg></div>";
    }

    private static LongStream edges(long from, long to) {
        return IntStream.rangeClosed(0, to < from ? 0 : BINS_ON_A_SIDE)
                .mapToLong(i ->
                        Math.round((double) from * Math.pow((double) to / (double) from, (double) i / BINS_ON_A_SIDE)));
    }

    private void bar(String kind, double x, double width, double below, double height) {
        if (height > 0) {
            double shown = Math.max(1, height);
            svg.append(String.format(
                    Locale.ROOT,
                    "<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>",
                    kind,
                    x,
                    FLOOR - below - shown,
                    width,
                    shown));
        }
    }

    private void text(double x, double y, String anchor, String text) {
        svg.append(String.format(
                Locale.ROOT, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>", x, y, anchor, text));
    }
}
