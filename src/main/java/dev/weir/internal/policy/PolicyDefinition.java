package dev.weir.internal.policy;

import dev.weir.Algorithm;
import dev.weir.Policy;
import dev.weir.Rate;
import dev.weir.internal.key.KeyExpression;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
        List<String> warnings) {

    CompiledRate[] compile(List<Rate> of) {
        return of.stream().map(rate -> new CompiledRate(rate, algorithm, zone)).toArray(CompiledRate[]::new);
    }
}
