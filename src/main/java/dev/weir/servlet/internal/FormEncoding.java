package dev.weir.servlet.internal;

import dev.weir.caller.internal.BadCallException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** Reads {@code application/x-www-form-urlencoded} bytes. */
final class FormEncoding {
    private FormEncoding() {}

    /**
     * Gives each wanted name and its value to {@code found}, and decodes no other value. A pair with a broken escape is
     * given as it stands. Throws {@link BadCallException} as soon as there are too many pairs.
     */
    static void parse(
            ByteBuffer form,
            Charset charset,
            int mostPairs,
            Predicate<String> wanted,
            BiConsumer<String, String> found) {
        byte[] bytes = form.array();
        int pairs = 0;
        for (int from = 0, to; from < form.limit(); from = to + 1) {
            to = indexOf('&', bytes, from, form.limit());
            if (to > from) {
                if (++pairs > mostPairs) {
                    throw new BadCallException(400, "The form has over " + mostPairs + " parameters.");
                }
                int equals = indexOf('=', bytes, from, to);
                String name = decode(new String(bytes, from, equals - from, charset), charset);
                if (wanted.test(name)) {
                    found.accept(
                            name,
                            equals == to
                                    ? ""
                                    : decode(new String(bytes, equals + 1, to - equals - 1, charset), charset));
                }
            }
        }
    }

    /** The sign's position, or {@code to} if it is not there. */
    private static int indexOf(char sign, byte[] bytes, int from, int to) {
        int at = from;
        while (at < to && bytes[at] != sign) {
            at++;
        }
        return at;
    }

    static String decode(String text, Charset charset) {
        try {
            return URLDecoder.decode(text, charset);
        } catch (IllegalArgumentException e) {
            return text;
        }
    }
}
