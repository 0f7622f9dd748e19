package dev.weir.caller.internal;

import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.key.KeyTerm;
import dev.weir.internal.policy.PolicyDefinition;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A policy's settings that say which calls it counts, refuses outright or leaves alone, on which plan and at what cost. */
public record CallerSettings(
        @Nullable KeyExpression plan,
        @Nullable KeyExpression limitsFrom,
        CallerList exempt,
        CallerList block,
        UnknownCaller unknownCaller,
        PolicyRoutes routes) {
    /** What a policy does with a call whose key is missing. */
    public enum UnknownCaller {
        ADDRESS,
        SKIP,
        DENY
    }

    public Stream<KeyTerm> terms() {
        return Stream.of(
                        Stream.ofNullable(plan).flatMap(KeyExpression::terms),
                        Stream.ofNullable(limitsFrom).flatMap(KeyExpression::terms),
                        exempt.terms(),
                        block.terms())
                .flatMap(terms -> terms);
    }

    /**
     * Whether a request may say, as it arrives, who is calling and at what rate. A resolver may read what the application's
     * filters set up, so it is tried that early only for a login.
     */
    public boolean areKnownBeforeSignIn(PolicyDefinition policy) {
        return policy.key()
                        .terms()
                        .allMatch(term -> term.source().isKnownBeforeSignIn()
                                || (term.source() == KeySource.RESOLVER && policy.countsFailures()))
                && Stream.of(plan, limitsFrom)
                        .filter(Objects::nonNull)
                        .flatMap(KeyExpression::terms)
                        .allMatch(term -> term.source().isKnownBeforeSignIn())
                && terms().noneMatch(term -> term.source() == KeySource.RESOLVER);
    }
}
