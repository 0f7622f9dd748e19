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
    private static final int FEWEST_TRIES = 3;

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
            // A rate of 0 closes a path on purpose.
            if (policy.obstacle == null
                    && policy.peaks.stream().noneMatch(peaks -> peaks.rate.capacity == 0)
                    && policy.peaks.stream().anyMatch(peaks -> peaks.percentile(1) > 0)) {
                // Each rate can refuse other callers, so they divide the share between them.
                double spared = 1 - SHARE_REFUSED / policy.peaks.size();
                rates.put(
                        policy.definition.id(),
                        policy.peaks.stream()
                                .map(peaks -> rate(
                                        peaks,
                                        policy.definition.countsFailures()
                                                ? triesFor(policy, peaks)
                                                : peaks.percentile(spared) + headroom(policy.definition)))
                                .distinct()
                                .collect(joining(", ")));
            }
        }
    }

    /**
     * A login's limit is there to refuse whoever fails most, so it is never raised for them. Those who never fail count
     * too.
     */
    private static long triesFor(PolicyReplay policy, Peaks peaks) {
        long limit = peaks.rate.capacity;
        long honest = peaks.highestUpTo(limit, (long) (SHARE_REFUSED * (double) policy.callers()));
        return Math.min(limit, Math.max(FEWEST_TRIES * policy.definition.cost(), honest + headroom(policy.definition)));
    }

    /** A call that will be refunded must still fit when it comes. */
    private static long headroom(PolicyDefinition policy) {
        return policy.refundOn().isEmpty() ? 0 : policy.cost();
    }

    /** A bucket keeps its pace, and gets the burst that its callers need. */
    private static String rate(Peaks peaks, long permits) {
        Rate was = peaks.rate.written;
        return (peaks.isBurst()
                        ? was.withBurst(permits)
                        : was.isMonthly()
                                ? Rate.perMonth(permits, was.firstDayOfMonth().orElse(1))
                                : Rate.of(permits, was.period()))
                .toString();
    }

    Map<String, String> rates() {
        return rates;
    }

    /** {@code tried} is the replay with these rates. The text is in the form of the settings file. */
    String text(Replay tried) {
        if (rates.isEmpty()) {
            return "# There is nothing to suggest, because no policy with a rate has counted a request.\n";
        }
        StringBuilder out = new StringBuilder(PREFACE).append(file.startOfProfile());
        rates.forEach((id, rate) -> {
            PolicyReplay policy = tried.of(id);
            String prefix = "ratelimit.policy." + policy.definition.name() + ".";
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
                    out.append(file.line(prefix + setting, entry.value()));
                }
            }
            out.append(file.line(prefix + "rate", rate)).append(file.line(prefix + "mode", "shadow"));
        });
        return out.toString();
    }
}
