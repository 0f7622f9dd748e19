package dev.weir.cli;

import dev.weir.internal.support.Json;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A replay for a script. */
final class JsonReport {
    private JsonReport() {}

    static String of(Replay replay, @Nullable String suggested) {
        return Json.write(Json.object(
                "lines", replay.counts.lines,
                "unreadable", replay.counts.unreadable,
                "policies", replay.policies.stream().map(JsonReport::policy).toList(),
                "unreadableSamples", replay.counts.unreadableSamples,
                "notes", replay.notes,
                "suggestion", suggested));
    }

    private static Object policy(PolicyReplay policy) {
        return Json.object(
                "name", policy.definition.name(),
                "admitted", policy.admitted,
                "refused", policy.refused,
                "callersRefused", policy.callersRefused(),
                "callers", policy.callers(),
                "replayed", policy.obstacle == null,
                "notes",
                        policy.obstacle == null
                                ? policy.caveats
                                : List.of("It cannot be replayed: " + policy.obstacle + "."),
                "peaks",
                        policy.peaks.stream()
                                .filter(peaks -> policy.obstacle == null)
                                .map(JsonReport::peaks)
                                .toList(),
                "hardestHit",
                        policy.hardestHit().stream()
                                .map(hit -> Json.object(
                                        "caller",
                                        hit.caller(),
                                        "refused",
                                        hit.refused(),
                                        "requests",
                                        hit.requests(),
                                        "firstRefused",
                                        hit.firstRefused()))
                                .toList());
    }

    private static Object peaks(Peaks peaks) {
        Map<String, @Nullable Object> view = Json.object("rate", peaks.rate.written);
        PolicyReplay.PERCENTILES.forEach(share -> view.put(share.getKey(), peaks.percentile(share.getValue())));
        return view;
    }
}
