package dev.weir.cli;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A replay for the terminal. */
final class TextReport {
    static final String PEAK =
            "A caller's peak is the smallest limit, or for a token bucket the smallest burst, that would have spared it.";

    private TextReport() {}

    static String of(Replay replay, @Nullable String suggested) {
        List<String> lines = new ArrayList<>(List.of(overview(replay)));
        replay.counts.unreadableSamples.forEach(sample -> lines.add("  " + sample));
        replay.notes.forEach(note -> lines.add("Note: " + note));
        lines.add(PEAK);
        for (PolicyReplay policy : replay.policies) {
            lines.add("\n" + policy.heading());
            if (policy.obstacle != null) {
                lines.add("  It cannot be replayed: " + policy.obstacle + ".");
                continue;
            }
            lines.add("  " + policy.summary());
            policy.peaks.stream()
                    .filter(peaks -> peaks.percentile(1) > 0)
                    .forEach(peaks -> lines.add("  " + percentiles(peaks)));
            List<PolicyReplay.Hit> hits = policy.hardestHit();
            if (!hits.isEmpty()) {
                lines.add("  Hit hardest:");
                hits.forEach(hit -> lines.add("    " + line(hit)));
                policy.othersHit().ifPresent(others -> lines.add("    " + others));
            }
            policy.caveats.forEach(caveat -> lines.add("  Note: " + caveat));
        }
        if (suggested != null) {
            lines.add("\n" + suggested.stripTrailing());
        }
        return String.join("\n", lines);
    }

    static String overview(Replay replay) {
        return Terminal.several(replay.counts.lines, "line") + " from " + moment(replay.firstMicros / 1_000_000)
                + " to " + moment(replay.nowMicros / 1_000_000) + " UTC, " + Terminal.count(replay.counts.unreadable)
                + " unreadable.";
    }

    static String moment(long second) {
        return Instant.ofEpochSecond(second).toString().replace('T', ' ').replace("Z", "");
    }

    static String percentiles(Peaks peaks) {
        return "Callers' peaks " + peaks.measure() + ": "
                + PolicyReplay.PERCENTILES.stream()
                        .map(share -> share.getKey() + " up to " + Terminal.count(peaks.percentile(share.getValue())))
                        .collect(joining(", "))
                + ".";
    }

    static String line(PolicyReplay.Hit hit) {
        return hit.caller() + ": " + Terminal.count(hit.refused()) + " of "
                + Terminal.several(hit.requests(), "request")
                + (hit.caller().contains("#") ? ", first refused on " + hit.firstRefused() : "");
    }
}
