package dev.weir.http.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.caller.internal.BadCallException;
import dev.weir.caller.internal.SentText;
import dev.weir.internal.path.RawPaths;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Reads {@code application/x-www-form-urlencoded} bytes. */
public final class FormEncoding {

    private FormEncoding() {}

    /** Gives each name and value to {@code found}. A pair with a broken escape is given as it stands. */
    public static void parse(ByteBuffer form, Charset charset, int mostPairs, BiConsumer<String, String> found) {
        forEachPair(form, mostPairs, (name, value) -> found.accept(decode(name, charset), decode(value, charset)));
    }

    /** The first two values of one name that differ. Copies nothing large. */
    static List<String> find(FieldName wanted, ByteBuffer form, Function<byte[], String> decoder, int mostPairs) {
        Set<String> found = new LinkedHashSet<>();
        forEachPair(form, mostPairs, (name, value) -> {
            if (name.remaining() <= FieldName.LONGEST_VALUE
                    && wanted.is(SentText.decode(unescape(name), null))
                    && found.size() < 2) {
                wanted.checkLength(value.remaining());
                found.add(decoder.apply(unescape(value)));
            }
        });
        return List.copyOf(found);
    }

    private static byte[] unescape(ByteBuffer bytes) {
        return decode(bytes, ISO_8859_1).getBytes(ISO_8859_1);
    }

    /** Throws {@link BadCallException} as soon as there are too many pairs. */
    private static void forEachPair(ByteBuffer form, int mostPairs, BiConsumer<ByteBuffer, ByteBuffer> found) {
        int pairs = 0;
        for (int from = 0, to; from < form.limit(); from = to + 1) {
            to = indexOf('&', form, from, form.limit());
            if (to > from) {
                if (++pairs > mostPairs) {
                    throw new BadCallException(400, "The form has over " + mostPairs + " parameters.");
                }
                int equals = indexOf('=', form, from, to);
                int value = Math.min(equals + 1, to);
                found.accept(form.slice(from, equals - from), form.slice(value, to - value));
            }
        }
    }

    private static String decode(ByteBuffer bytes, Charset charset) {
        return RawPaths.decode(charset.decode(bytes).toString(), charset);
    }

    /** The sign's position, or {@code to} if it is not there. */
    private static int indexOf(char sign, ByteBuffer bytes, int from, int to) {
        int at = from;
        while (at < to && bytes.get(at) != sign) {
            at++;
        }
        return at;
    }
}
