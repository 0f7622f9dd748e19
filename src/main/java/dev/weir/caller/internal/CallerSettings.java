package dev.weir.caller.internal;

import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.key.KeyTerm;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A policy's settings that say which calls it counts, refuses outright or leaves alone, and on which plan. */
public record CallerSettings(
        @Nullable KeyExpression plan,
        @Nullable KeyExpression limitsFrom,
        CallerList exempt,
        CallerList block,
        UnknownCaller unknownCaller) {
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
}
