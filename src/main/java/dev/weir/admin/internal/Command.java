package dev.weir.admin.internal;

import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.support.Bounds;
import dev.weir.internal.support.Durations;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** One request of an operator: who sent it, and its parameters, each "" if absent. */
record Command(String operator, UnaryOperator<String> parameters) {
    String get(String name) {
        return parameters.apply(name);
    }

    String require(String name) {
        String value = get(name);
        if (value.isBlank()) {
            throw new IllegalArgumentException("the parameter \"" + name + "\" is missing");
        }
        return value;
    }

    /** An override that ends as {@code until} or {@code for} says, or else when it is reverted. */
    LiveOverride override(String rate, String mode) {
        Instant now = Instant.now();
        try {
            Optional<Instant> until = !get("until").isBlank()
                    ? Optional.of(Instant.parse(get("until").strip()))
                    : get("for").isBlank() ? Optional.empty() : Optional.of(now.plus(Durations.parse(get("for"))));
            if (until.filter(end -> !end.isAfter(now) || end.isAfter(now.plus(Bounds.MAX_SPAN)))
                    .isPresent()) {
                throw new IllegalArgumentException("an override must end within the next 366 days, or have no end");
            }
            return new LiveOverride(rate, mode, until.map(Instant::toEpochMilli).orElse(0L), operator);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("\"until\" is a moment, such as 2030-01-31T18:00:00Z", e);
        }
    }
}
