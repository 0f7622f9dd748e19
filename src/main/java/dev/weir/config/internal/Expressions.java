package dev.weir.config.internal;

import java.util.Optional;
import java.util.function.Function;

/** Fills in {@code ${name}} and {@code ${name:default}}. What cannot be filled in stays, to be reported. */
final class Expressions {
    private static final int DEEPEST = 8;
    private static final int LONGEST = 1 << 20;

    private final Function<String, Optional<String>> lookup;

    Expressions(Function<String, Optional<String>> lookup) {
        this.lookup = lookup;
    }

    String expand(String text) {
        return expand(text, 0);
    }

    private String expand(String text, int depth) {
        StringBuilder out = new StringBuilder();
        int at = 0;
        for (int open; depth < DEEPEST && out.length() < LONGEST && (open = text.indexOf("${", at)) >= 0; ) {
            int close = find('}', text, open + 2);
            if (close < 0) {
                break;
            }
            boolean escaped = open > 0 && text.charAt(open - 1) == '\\';
            String whole = text.substring(open, close + 1);
            out.append(text, at, open)
                    .append(
                            escaped
                                    ? whole
                                    : value(text.substring(open + 2, close), depth + 1)
                                            .orElse(whole));
            at = close + 1;
        }
        return out.append(text, at, text.length()).toString();
    }

    /** The default is looked at only if the name is not set. */
    private Optional<String> value(String inside, int depth) {
        int colon = find(':', inside, 0);
        return lookup.apply(expand(colon < 0 ? inside : inside.substring(0, colon), depth))
                .or(() -> colon < 0 ? Optional.empty() : Optional.of(inside.substring(colon + 1)))
                .map(found -> expand(found, depth));
    }

    /** The first such sign outside any inner braces; -1 if there is none. */
    private static int find(char sign, String text, int from) {
        int inner = 0;
        for (int at = from; at < text.length(); at++) {
            char c = text.charAt(at);
            if (c == sign && inner == 0) {
                return at;
            }
            inner += c == '{' ? 1 : c == '}' ? -1 : 0;
        }
        return -1;
    }
}
