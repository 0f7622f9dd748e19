package dev.weir.caller.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * Turns the bytes of a name into its key. The client says which charset they are in, and the application may or may not
 * believe that. So no choice of charset may give the bytes that an application takes for one name a second key.
 */
public final class SentText {
    private SentText() {}

    /** Throws {@link BadCallException} if the bytes are one name in the charset that is named, and another in UTF-8. */
    public static String decode(byte[] bytes, @Nullable Charset named) {
        String asUtf8;
        try {
            asUtf8 = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException notUtf8) {
            // The default of HTTP Basic and of older servlet containers.
            return new String(bytes, named == null || named.equals(UTF_8) ? ISO_8859_1 : named);
        }
        if (named != null && !new String(bytes, named).equals(asUtf8)) {
            throw new BadCallException(
                    400, "The request names the charset " + named + ", and its text is in another. Send it as UTF-8.");
        }
        return asUtf8;
    }
}
