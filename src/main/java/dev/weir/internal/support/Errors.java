package dev.weir.internal.support;

import static java.util.stream.Collectors.joining;

import java.util.Collection;

/** What Weir knows at start will leave a limit unapplied, or apply it to the wrong caller. Each names its cause and cure. */
public final class Errors {
    private Errors() {}

    /** Throws one {@link IllegalArgumentException} that lists them all. */
    public static void throwIfAny(Collection<String> errors) {
        if (!errors.isEmpty()) {
            throw new IllegalArgumentException("Weir's settings have " + errors.size()
                    + (errors.size() == 1 ? " problem:" : " problems:")
                    + errors.stream().map(error -> "\n  - " + error).collect(joining()));
        }
    }
}
