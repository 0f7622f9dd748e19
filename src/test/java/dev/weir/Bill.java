package dev.weir;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.config.Policies;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.PolicyMetrics;
import dev.weir.internal.support.Warnings;
import dev.weir.internal.usage.Gap;
import dev.weir.internal.usage.UsageBook;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An export of one policy, with each row under its day and caller. */
public record Bill(Map<String, Long> rows, List<String> gaps) {
    public static Bill read(UsageBook book, LocalDate from, LocalDate to, String... policy) {
        CompiledPolicy compiled = new CompiledPolicy(
                Policies.from(Fixtures.settings(
                                Stream.of(policy).map(line -> "policy." + line).toArray(String[]::new)))
                        .iterator()
                        .next()
                        .definition(),
                new PolicyMetrics(),
                new Warnings());
        Map<String, Long> rows = new HashMap<>();
        List<Gap> gaps = book.read(
                compiled,
                from,
                to,
                (day, part) -> part.forEach((caller, used) -> {
                    if (used != 0) {
                        assertThat(rows.put(day + " " + caller, used))
                                .as("a second row of %s", caller)
                                .isNull();
                    }
                }));
        return new Bill(rows, gaps.stream().map(Gap::toString).toList());
    }

    public static Bill read(Store store, LocalDate from, LocalDate to, String... policy) {
        return read(store.backend().shared().usage(), from, to, policy);
    }
}
