package dev.weir.caller.internal;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Walks a forwarded header's hops from the right. The right end was written by our own proxy and the left by the
 * client, so nothing that a client sends, such as an open quote, changes how the hops to its right are read.
 */
final class ForwardedHops {
    private final List<String> lines;
    private final boolean rfc7239;
    private int line;
    private int end = -1;

    ForwardedHops(List<String> lines, boolean rfc7239) {
        this.lines = lines;
        this.rfc7239 = rfc7239;
        this.line = lines.size();
    }

    /** The next hop's text, which may be no address; null after the leftmost. */
    @Nullable
    String next() {
        while (end >= 0 || line > 0) {
            if (end < 0) {
                end = lines.get(--line).length();
            }
            String text = lines.get(line);
            int comma = rfc7239 ? lastUnquoted(text, ',', end) : text.lastIndexOf(',', end - 1);
            String element = text.substring(comma + 1, end).strip();
            end = comma;
            if (!element.isEmpty()) {
                return rfc7239 ? forParameter(element) : unquote(element);
            }
        }
        return null;
    }

    private static String forParameter(String element) {
        for (int end = element.length(); end > 0; ) {
            int semicolon = lastUnquoted(element, ';', end);
            String pair = element.substring(semicolon + 1, end);
            int equals = pair.indexOf('=');
            if (equals > 0 && pair.substring(0, equals).strip().equalsIgnoreCase("for")) {
                return unquote(pair.substring(equals + 1).strip());
            }
            end = semicolon;
        }
        return "";
    }

    private static int lastUnquoted(String text, char wanted, int before) {
        boolean quoted = false;
        for (int at = before - 1; at >= 0; at--) {
            char c = text.charAt(at);
            // Read backwards, a quote inside a string is either the opening one or has a backslash before it.
            if (c == '"' && !(quoted && at > 0 && text.charAt(at - 1) == '\\')) {
                quoted = !quoted;
            } else if (c == wanted && !quoted) {
                return at;
            }
        }
        return -1;
    }

    private static String unquote(String text) {
        return text.length() > 1 && text.startsWith("\"") && text.endsWith("\"")
                ? text.substring(1, text.length() - 1)
                : text;
    }
}
