package dev.weir.internal.policy;

import dev.weir.Algorithm;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.Warnings;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a caller's own rates, as text from the application or an operator, into a policy's units. Thread-safe. */
public final class OwnRates {
    /** Callers mostly share a few texts. Past this many, all are read again as they come. */
    private static final int MOST_TEXTS = 131_072;

    private static final int LONGEST_TEXT = 256;
    private static final int MOST_SHAPES = 64;

    /** Whether the application gives callers rates of their own under this policy. */
    public volatile boolean areGiven;

    private final PolicyDefinition policy;
    private final Warnings warnings;
    private final Map<String, CompiledRate[]> byText = new ConcurrentHashMap<>();
    private final Map<String, CompiledRate> byShape = new ConcurrentHashMap<>();

    OwnRates(PolicyDefinition policy, Warnings warnings) {
        this.policy = policy;
        this.warnings = warnings;
    }

    /** Throws, naming the fault, if the text is no rates for this policy. The array is shared, and never written to. */
    public CompiledRate[] require(String text) {
        CompiledRate[] known = byText.get(text);
        if (known != null) {
            return known;
        }
        if (text.length() > LONGEST_TEXT) {
            throw new IllegalArgumentException("a caller's rates are at most " + LONGEST_TEXT + " characters");
        }
        if (policy.algorithm() == Algorithm.REDISSON) {
            throw new IllegalArgumentException("the redisson algorithm takes no rates of a caller's own");
        }
        CompiledRate[] rates = policy.compile(PolicyDraft.bounded(RateSyntax.parse(text)));
        PolicyDraft.requireSeparateState(rates);
        Stream.of(rates)
                .filter(rate -> byShape.size() < MOST_SHAPES)
                .forEach(rate -> byShape.putIfAbsent(rate.shape, rate));
        if (byText.size() >= MOST_TEXTS) {
            byText.clear();
        }
        byText.put(text, rates);
        return rates;
    }

    /** Null if there is no text; and also, with a warning, if it cannot be read. */
    public CompiledRate @Nullable [] read(@Nullable String text) {
        try {
            return text == null ? null : require(text);
        } catch (IllegalArgumentException e) {
            warnings.add(
                    policy.id() + " own rates",
                    () -> "policy " + Text.quote(policy.name()) + " was given " + Text.quote(String.valueOf(text))
                            + " as a caller's own rates, and used those of its plan or its own instead: "
                            + e.getMessage());
            return null;
        }
    }

    /** Makes the counters of these rates known, so that a reset reaches them. */
    public void learnPeriods(String text) {
        read(text);
    }

    /** A rate for each kind of counter that this node has seen a caller have. */
    Stream<CompiledRate> shapes() {
        return byShape.values().stream();
    }
}
