package dev.weir.caller.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The user name that a request tries by HTTP Basic. */
public final class BasicName {
    static final String HEADER = "Authorization";
    private static final String SCHEME = "Basic";

    private BasicName() {}

    /** Null if the request tries none. Logins differ on what they make of a doubtful header, so that is refused. */
    public static @Nullable String in(Request request) {
        List<String> lines = request.headerLines(HEADER).stream()
                .map(String::strip)
                .distinct()
                .toList();
        if (lines.stream().noneMatch(BasicName::isBasic)) {
            return null;
        }
        if (lines.size() > 1) {
            throw new BadCallException(400, "The Authorization header has conflicting values.");
        }
        try {
            // Spring Security skips one character after the scheme, whatever it is.
            byte[] credentials = Base64.getDecoder()
                    .decode(lines.get(0).substring(SCHEME.length() + 1).strip());
            String name = new String(credentials, ISO_8859_1).split(":", 2)[0];
            return SentText.decode(name.getBytes(ISO_8859_1), null);
        } catch (IllegalArgumentException e) {
            throw new BadCallException(400, "The credentials of HTTP Basic are not valid Base64.");
        }
    }

    public static boolean isSentWith(Request request) {
        return request.headerLines(HEADER).stream().map(String::strip).anyMatch(BasicName::isBasic);
    }

    private static boolean isBasic(String line) {
        return line.length() > SCHEME.length() && line.regionMatches(true, 0, SCHEME, 0, SCHEME.length());
    }
}
