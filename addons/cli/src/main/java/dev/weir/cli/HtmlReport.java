package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Resources;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A replay as one page, with no script and nothing to fetch. */
final class HtmlReport {
    private final StringBuilder page = new StringBuilder();

    private HtmlReport() {}

    static String of(Replay replay, @Nullable String suggested) {
        HtmlReport report = new HtmlReport();
        report.add("p", TextReport.overview(replay));
        report.add("p", TextReport.PEAK);
        report.list(replay.notes);
        if (!replay.counts.unreadableSamples.isEmpty()) {
            report.add("pre", String.join("\n", replay.counts.unreadableSamples));
        }
        replay.policies.forEach(report::policy);
        if (suggested != null) {
            report.page.append("<section>");
            report.add("h2", "Suggested settings");
            report.add("pre", suggested);
            report.page.append("</section>");
        }
        return new String(Resources.read(HtmlReport.class, "report.html"), UTF_8)
                .replace("<!-- report -->", report.page);
    }

    private void policy(PolicyReplay policy) {
        page.append("<section>");
        add("h2", policy.heading());
        add("p", policy.obstacle == null ? policy.summary() : "It cannot be replayed: " + policy.obstacle + ".");
        list(policy.caveats);
        if (policy.history.steps > 0) {
            add(
                    "h3",
                    "Requests in each " + Durations.format(Duration.ofSeconds(policy.history.stepSeconds))
                            + ", with the refused ones in red");
            page.append(Charts.history(policy.history));
        }
        for (Peaks peaks :
                policy.peaks.stream().filter(one -> one.percentile(1) > 0).toList()) {
            add("h3", "Callers by their peak " + peaks.measure() + ", on a logarithmic scale");
            page.append(Charts.spread(peaks));
            add("p", TextReport.percentiles(peaks));
        }
        if (policy.callersRefused() > 0) {
            add("h3", "Hit hardest");
            page.append("<table><tr><th>Caller<th>Refused<th>Requests<th>First refused");
            policy.hardestHit().forEach(hit -> {
                page.append("<tr>");
                Stream.of(
                                hit.caller(),
                                Terminal.count(hit.refused()),
                                Terminal.count(hit.requests()),
                                hit.firstRefused())
                        .forEach(cell -> add("td", cell));
            });
            page.append("</table>");
            policy.othersHit().ifPresent(others -> add("p", others));
        }
        page.append("</section>\n");
    }

    private void list(List<String> notes) {
        if (!notes.isEmpty()) {
            page.append("<ul>");
            notes.forEach(note -> add("li", note));
            page.append("</ul>");
        }
    }

    private void add(String tag, String text) {
        String escaped =
                Terminal.safe(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
        page.append('<')
                .append(tag)
                .append('>')
                .append(escaped)
                .append("</")
                .append(tag)
                .append(">\n");
    }
}
