package dev.weir.internal.policy;

import dev.weir.internal.support.Text;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a call's true cost is found once the call has ended: the value of {@code settle-from}.
 *
 * @param name of the attribute or header; for a result, the path to its property, which may be empty
 */
public record CostSource(Kind kind, String name) {
    /** What holds the cost. */
    public enum Kind {
        ATTRIBUTE,
        RESPONSE_HEADER,
        RESULT
    }

    private static final Pattern PROPERTIES = Pattern.compile("(?:[\\p{L}_$][\\p{L}\\d_$]*+(?:\\.(?=.)|$)){0,8}");
    private static final Pattern NUMBER = Pattern.compile("\\+?\\d{1,40}(?:\\.\\d{1,40})?");

    public static CostSource parse(String typed) {
        String[] parts = Text.tidy(typed).split(" ?: ?", 2);
        String name = parts.length == 1 ? "" : parts[1];
        return Stream.of(Kind.values())
                .filter(kind -> Text.canonical(kind.name()).equals(Text.canonical(parts[0])))
                .filter(kind -> kind == Kind.RESULT ? PROPERTIES.matcher(name).matches() : name.matches("[^ ,|]+"))
                .map(kind -> new CostSource(kind, name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "expected \"attribute:tokens\", \"response-header:X-Cost\" or \"result:usage.totalTokens\""));
    }

    /** A number, or text that is one; NaN for anything else. */
    public static double numberIn(@Nullable Object value) {
        if (value instanceof Number number) {
            return number.doubleValue();
        }
        String text = value == null ? "" : value.toString().strip();
        return NUMBER.matcher(text).matches() ? Double.parseDouble(text) : Double.NaN;
    }

    @Override
    public String toString() {
        return Text.word(kind) + (name.isEmpty() ? "" : ":" + name);
    }
}
