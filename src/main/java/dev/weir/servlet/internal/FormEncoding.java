package dev.weir.servlet.internal;

import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Reads {@code application/x-www-form-urlencoded} text. */
final class FormEncoding {
    private FormEncoding() {}

    /** Gives each name and value to {@code found}. A pair with a broken escape is given as it stands. */
    static void parse(@Nullable String text, Charset charset, BiConsumer<String, String> found) {
        for (int from = 0, to; text != null && from < text.length(); from = to + 1) {
            to = text.indexOf('&', from);
            to = to < 0 ? text.length() : to;
            String pair = text.substring(from, to);
            int equals = pair.indexOf('=');
            if (!pair.isEmpty()) {
                found.accept(
                        decode(equals < 0 ? pair : pair.substring(0, equals), charset),
                        equals < 0 ? "" : decode(pair.substring(equals + 1), charset));
            }
        }
    }

    static String decode(String text, Charset charset) {
        try {
            return URLDecoder.decode(text, charset);
        } catch (IllegalArgumentException e) {
            return text;
        }
    }
}
