package dev.weir.internal.key;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Whose usage a counter holds. Its text, such as {@code user=alice+ip=203.0.113.7}, goes into Redis keys and logs:
 * distinct callers have distinct texts, and no text has a secret, a brace or a line break in it.
 *
 * <p>The common caller, with one short readable value, keeps it as it came and is escaped only when written. Any
 * other has an empty {@code kind} and its whole text as {@code value}.
 */
public record CallerId(String kind, String value) {
    public static final CallerId GLOBAL = new CallerId("", "global");

    private static final int LONGEST_READABLE_BYTES = 128;
    private static final int DIGEST_BYTES = 16;
    private static final Pattern ESCAPE = Pattern.compile("%(?:u(\\p{XDigit}{4})|(\\p{XDigit}{2}))");
    private static final Pattern READABLE = Pattern.compile("([^=+]+)=([^=+#]*)");

    public static CallerId of(String kind, String value, boolean secret) {
        return secret || isLong(value) ? ofDigest(kind, digest(value)) : new CallerId(kind, value);
    }

    public static CallerId ofDigest(String kind, String digest) {
        return new CallerId("", escape(kind) + "=#" + digest);
    }

    /** Joins parts, in an order that does not depend on how their kinds were listed. */
    public static CallerId join(List<CallerId> parts) {
        if (parts.size() == 1) {
            return parts.get(0);
        }
        return new CallerId(
                "",
                parts.stream()
                        .map(CallerId::toString)
                        .sorted(Comparator.comparing(text -> text.substring(0, text.indexOf('=') + 1)))
                        .collect(joining("+")));
    }

    /** Reads back the text of {@link #toString}. */
    public static CallerId parse(String text) {
        if (text.length() > 4096 || !text.chars().allMatch(c -> isPlain((char) c) || "%=+#".indexOf(c) >= 0)) {
            throw new IllegalArgumentException("expected a caller as Weir writes it, such as \"user=alice\"");
        }
        Matcher one = READABLE.matcher(text);
        return one.matches() ? of(unescape(one.group(1)), unescape(one.group(2)), false) : new CallerId("", text);
    }

    /** The caller for a person to read. It is the caller's own text, so it must be escaped where it is shown. */
    public String display() {
        return kind.isEmpty() ? unescape(value) : kind + "=" + value;
    }

    @Override
    public String toString() {
        return kind.isEmpty() ? value : escape(kind) + "=" + escape(value);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CallerId that && value.equals(that.value) && kind.equals(that.kind);
    }

    @Override
    public int hashCode() {
        return value.hashCode() * 31 + kind.hashCode();
    }

    private static boolean isLong(String value) {
        return value.length() > LONGEST_READABLE_BYTES / 3
                && (value.length() > LONGEST_READABLE_BYTES || value.getBytes(UTF_8).length > LONGEST_READABLE_BYTES);
    }

    /** Digests the UTF-16 units, because encoding would give all unpaired surrogates the same bytes. */
    public static String digest(String value) {
        ByteBuffer units = ByteBuffer.allocate(value.length() * 2);
        units.asCharBuffer().put(value);
        try {
            MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
            sha256.update(units);
            return HexFormat.of().formatHex(sha256.digest(), 0, DIGEST_BYTES);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static boolean isPlain(char c) {
        return Character.isLetterOrDigit(c) || ".-_@:/".indexOf(c) >= 0;
    }

    private static String escape(String text) {
        int plain = 0;
        while (plain < text.length() && isPlain(text.charAt(plain))) {
            plain++;
        }
        if (plain == text.length()) {
            return text;
        }
        StringBuilder out = new StringBuilder(text.length() + 8);
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (isPlain(c)) {
                out.append(c);
            } else if (c < 0x80) {
                out.append('%').append(HexFormat.of().toHexDigits((byte) c));
            } else {
                out.append("%u").append(HexFormat.of().toHexDigits(c));
            }
        }
        return out.toString();
    }

    private static String unescape(String text) {
        return ESCAPE.matcher(text)
                .replaceAll(code -> Matcher.quoteReplacement(
                        Character.toString(HexFormat.fromHexDigits(requireNonNullElse(code.group(1), code.group(2))))));
    }
}
