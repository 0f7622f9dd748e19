package dev.weir.cli;

import static java.util.stream.Collectors.joining;

import dev.weir.Rate;
import dev.weir.config.internal.ConfigEntry;
import dev.weir.config.internal.SettingName;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.support.Text;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Rates that would spare nearly all callers, and whom a replay with them still refuses. */
final class Suggestion {
    private static final double SHARE_REFUSED = 0.001;

    private static final String PREFACE = """
            # These rates would have spared 999 in 1,000 of the log's callers. Put them in place of the policies' own lines.
            # In shadow mode a policy refuses nobody, and counts whom it would.
            """;

    private final SettingsFile file;

    /** By policy id. */
    private final Map<String, String> rates = new LinkedHashMap<>();

    Suggestion(SettingsFile file, Replay replay) {
        this.file = file;
        for (PolicyReplay policy : replay.policies) {
            if (policy.obstacle == null && policy.peaks.stream().anyMatch(peaks -> peaks.percentile(1) > 0)) {
                // Each rate can refuse other callers, so they divide the share between them.
                double spared = 1 - SHARE_REFUSED / policy.peaks.size();
                rates.put(
                        policy.definition.id(),
                        policy.peaks.stream()
                                .map(peaks -> rate(peaks, peaks.percentile(spared) + headroom(policy.definition)))
                                .distinct()
                                .collect(joining(", ")));
            }
        }
    }

    /** A call that will be refunded must still fit when it comes. */
    private static long headroom(PolicyDefinition policy) {
        return policy.refundOn().isEmpty() ? 0 : policy.cost();
    }

    /** A bucket that holds a period's peak, and refills it in a period, refuses nobody who stays within that. */
    private static String rate(Peaks peaks, long permits) {
        Rate was = peaks.rate.written;
        Rate rate = was.isMonthly() ? Rate.perMonth(permits) : Rate.of(permits, was.period());
        return (was.burst().isPresent() ? rate.withBurst(permits) : rate).toString();
    }

    Map<String, String> rates() {
        return rates;
    }

    /** {@code tried} is the replay with these rates. The text is a properties file. */
    String text(Replay tried) {
        if (rates.isEmpty()) {
            return "# There is nothing to suggest, because no policy with a rate has counted a request.\n";
        }
        StringBuilder out = new StringBuilder(PREFACE);
        rates.forEach((id, rate) -> {
            PolicyReplay policy = tried.of(id);
            String prefix =
                    "ratelimit.policy." + escaped(policy.definition.name()).replaceAll("[ :=]", "\\\\$0") + ".";
            out.append("\n# ").append(policy.summary()).append('\n');
            policy.hardestHit()
                    .forEach(hit -> out.append("#   would still refuse ")
                            .append(TextReport.line(hit))
                            .append('\n'));
            Set<String> written = new HashSet<>(List.of("rate", "mode"));
            for (ConfigEntry entry : file.entries) {
                SettingName name = SettingName.likeliest(entry.name()).orElseThrow();
                String setting = name.setting() + (name.qualifier().isEmpty() ? "" : "." + name.qualifier());
                if (Text.canonical(name.policy()).equals(id) && written.add(setting)) {
                    out.append(prefix)
                            .append(setting)
                            .append('=')
                            .append(escaped(entry.value()))
                            .append('\n');
                }
            }
            out.append(prefix)
                    .append("rate=")
                    .append(rate)
                    .append('\n')
                    .append(prefix)
                    .append("mode=shadow\n");
        });
        return out.toString();
    }

    private static String escaped(String value) {
        return value.replace("\\", "\\\\").replace("\n", "\\n");
    }
}
