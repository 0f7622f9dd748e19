package dev.weir.http.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.weir.caller.internal.BadCallException;
import dev.weir.caller.internal.SentText;
import dev.weir.internal.support.Text;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the fields in a body's bytes.
 *
 * @param encoding the charset that the client has named, or else the one that the application has chosen
 */
public record BodyParser(String contentType, @Nullable String encoding, int mostParameters) {
    /** What JSON begins with, also for a parser that allows comments or a prefix, and what no form does. */
    private static final String STARTS_OF_JSON = "{[/#)";

    /** White space, and the bytes of a byte-order mark or of UTF-16. */
    private static final String BEFORE_TEXT = " \t\r\n\0\u00EF\u00BB\u00BF\u00FE\u00FF";

    /** A parser can need several times a body's size. It never waits, so a few at once keep the processors busy. */
    private static final Semaphore LARGE_PARSES = new Semaphore(4);

    private static final int SMALL_BODY = 4 * 1024;

    /** See {@link Params#values} for {@code strict}. */
    public BodyFields fieldsOf(BodyType type, ByteBuffer body, boolean strict) {
        if (type == BodyType.JSON || (strict && looksLikeJson(body))) {
            return fewAtOnce(body, new JsonFields(body, namedCharset()));
        }
        Function<byte[], String> decoder = decoder();
        return fewAtOnce(
                body,
                switch (type) {
                    case FORM -> name -> FormEncoding.find(name, body, decoder, mostParameters);
                    case MULTIPART -> new MultipartFields(body, contentType, decoder);
                    default -> throw new BadCallException(415, "The body is neither a form nor JSON.");
                });
    }

    private static BodyFields fewAtOnce(ByteBuffer body, BodyFields fields) {
        return body.remaining() <= SMALL_BODY
                ? fields
                : name -> {
                    LARGE_PARSES.acquireUninterruptibly();
                    try {
                        return fields.values(name);
                    } finally {
                        LARGE_PARSES.release();
                    }
                };
    }

    public static void requireOneMeaning(List<String> contentTypes, @Nullable String contentEncoding) {
        if (contentTypes.stream().distinct().count() > 1) {
            throw new BadCallException(400, "The Content-Type header has conflicting values.");
        }
        if (!requireNonNullElse(contentEncoding, "identity").matches("(?i)identity|utf-?8|")) {
            throw new BadCallException(415, "The body must have no Content-Encoding.");
        }
    }

    /** Many logins parse their body as JSON without a look at its type. */
    private static boolean looksLikeJson(ByteBuffer body) {
        int at = 0;
        while (at < body.limit() && BEFORE_TEXT.indexOf(body.get(at) & 0xff) >= 0) {
            at++;
        }
        return at < body.limit() && STARTS_OF_JSON.indexOf(body.get(at)) >= 0;
    }

    private Function<byte[], String> decoder() {
        Charset named = namedCharset();
        Charset charset = charset();
        // Where the client names none, the charset is the application's own choice.
        return named != null || charset.equals(UTF_8)
                ? bytes -> SentText.decode(bytes, named)
                : bytes -> new String(bytes, charset);
    }

    public @Nullable Charset namedCharset() {
        return Text.lower(contentType).contains("charset") ? charset() : null;
    }

    /** In a charset that does not agree with ASCII, the application and Weir would not even find the same fields. */
    private Charset charset() {
        try {
            Charset charset = Charset.forName(requireNonNullElse(encoding, "UTF-8"));
            if (new String("name=%41".getBytes(US_ASCII), charset).equals("name=%41")) {
                return charset;
            }
        } catch (IllegalArgumentException unknown) {
            // Refused below.
        }
        throw new BadCallException(400, "The body's charset is not supported. Send it as UTF-8.");
    }
}
