package dev.weir.caller.internal;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code KeyResolver} answered, kept for the rest of a request so that its lookup runs once.
 *
 * @param stillHolds for each thing that the resolver read, whether a request still has that value. If a filter has
 *     signed the user in since, the answer was about someone else.
 */
public record Resolved(
        Optional<String> value, @Nullable RuntimeException failure, List<Predicate<Request>> stillHolds) {
    boolean holdsFor(Request request) {
        return stillHolds.stream().allMatch(check -> check.test(request));
    }

    Optional<String> answer() {
        if (failure != null) {
            throw failure;
        }
        return value;
    }
}
