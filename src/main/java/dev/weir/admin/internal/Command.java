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
    private static final int LONGEST_KIND = 128;

    /** A key may be a whole token. */
    private static final int LONGEST_VALUE = 16 * 1024;

    String get(String name) {
        String value = parameters.apply(name);
        if (value.length() > (name.equals("kind") ? LONGEST_KIND : LONGEST_VALUE)) {
            throw new IllegalArgumentException("the parameter \"" + name + "\" is too long");
        }
        return value;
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
            if (until.filter(end -> !end.isAfter(now)).isPresent()) {
                throw new IllegalArgumentException("that end is in the past; choose a later one, or none");
            }
            if (until.filter(end -> end.isAfter(now.plus(Bounds.MAX_SPAN))).isPresent()) {
                throw new IllegalArgumentException("an override must end within the next 366 days, or have no end");
            }
            return new LiveOverride(rate, mode, until.map(Instant::toEpochMilli).orElse(0L), operator);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("\"until\" is a moment, such as 2030-01-31T18:00:00Z", e);
        }
    }
}
