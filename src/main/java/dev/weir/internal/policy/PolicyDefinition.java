package dev.weir.internal.policy;

import dev.weir.Algorithm;
import dev.weir.Policy;
import dev.weir.Rate;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.path.UrlPattern;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a policy says, checked by {@link PolicyDraft}.
 *
 * @param id what counters are filed under: the name without case or punctuation
 * @param label what callers are told: the name, unless that would show a class name
 * @param plans rates by {@link PlanNames#id}
 * @param maxWait null if the policy does not say
 * @param maxWaiting likewise
 * @param settleFrom null if the estimate always stands
 * @param keepUsage zero if none is kept
 */
public record PolicyDefinition(
        String name,
        String id,
        String label,
        List<Rate> rates,
        Map<String, List<Rate>> plans,
        Algorithm algorithm,
        ZoneId zone,
        KeyExpression key,
        long cost,
        Policy.Mode mode,
        @Nullable String message,
        Set<Integer> refundOn,
        Duration ban,
        @Nullable Duration maxWait,
        @Nullable Integer maxWaiting,
        Policy.OnStoreFailure onStoreFailure,
        Concurrency concurrency,
        @Nullable CostSource settleFrom,
        List<Integer> notifyAt,
        Duration keepUsage,
        List<UrlPattern> urls,
        Duration maxPause,
        List<String> errors) {

    public CompiledRate[] compile(List<Rate> of) {
        return of.stream().map(rate -> new CompiledRate(rate, algorithm, zone)).toArray(CompiledRate[]::new);
    }

    public boolean hasWindowToNotice() {
        return Stream.concat(Stream.of(rates), plans.values().stream())
                .flatMap(written -> Stream.of(compile(written)))
                .anyMatch(Notices::areFor);
    }

    /** Whether a call that goes well is given back, as a right password is. */
    public boolean countsFailures() {
        return Statuses.haveSuccess(refundOn);
    }
}
