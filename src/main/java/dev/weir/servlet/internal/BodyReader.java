package dev.weir.servlet.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.weir.caller.internal.BadCallException;
import dev.weir.caller.internal.SentText;
import dev.weir.internal.support.Text;
import jakarta.servlet.http.HttpServletRequest;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Collections;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Chooses how to read a body, so that Weir finds the same fields as the application, or refuses the request. */
final class BodyReader {
    /** What JSON begins with, also for a parser that allows comments or a prefix, and what no form does. */
    private static final String STARTS_OF_JSON = "{[/#)";

    /** White space, and the bytes of a byte-order mark or of UTF-16. */
    private static final String BEFORE_TEXT = " \t\r\n\0\u00EF\u00BB\u00BF\u00FE\u00FF";

    /** A parser can need several times a body's size. It never waits, so a few at once keep the processors busy. */
    private static final Semaphore LARGE_PARSES = new Semaphore(4);

    private static final int SMALL_BODY = 4 * 1024;

    private BodyReader() {}

    /** See {@link Params#values} for {@code strict}. */
    static BodyFields fieldsOf(HttpServletRequest request, boolean strict) {
        BodyType type = BodyType.of(request);
        if (type == BodyType.NONE && request.getQueryString() == null) {
            // A test's mock has parameters that stand nowhere.
            return ContainerFields.ofParameters(request);
        }
        if (type == BodyType.NONE || (type == BodyType.OTHER && !strict)) {
            return BodyFields.NONE;
        }
        if (strict) {
            requireOneMeaning(request);
        }
        if (request.getContentLengthLong() > BodyInput.LARGEST_BODY) {
            throw BodyFields.tooLarge();
        }
        BodyRequest wrapper = BodyRequest.find(request);
        if (type == BodyType.MULTIPART && (wrapper == null || !wrapper.isOpened())) {
            BodyFields parts = ContainerFields.ofParts(request, namedCharset(request));
            if (parts != null) {
                return parts;
            }
        }
        ByteBuffer body = wrapper == null ? ByteBuffer.allocate(0) : wrapper.whole();
        if (!body.hasRemaining()) {
            // Someone had the container parse the body first, so there is nothing left to spoil.
            return type == BodyType.FORM ? ContainerFields.ofParameters(request) : BodyFields.NONE;
        }
        return fewAtOnce(body, parserOf(request, type, body, strict));
    }

    private static BodyFields parserOf(HttpServletRequest request, BodyType type, ByteBuffer body, boolean strict) {
        if (type == BodyType.JSON || (strict && looksLikeJson(body))) {
            return new JsonFields(body, namedCharset(request));
        }
        Function<byte[], String> decoder = decoderOf(request);
        return switch (type) {
            case FORM -> name -> FormEncoding.find(name, body, decoder, ParameterLimit.MOST);
            case MULTIPART -> new MultipartFields(body, request.getContentType(), decoder);
            default -> throw new BadCallException(415, "The body is neither a form nor JSON.");
        };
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

    private static void requireOneMeaning(HttpServletRequest request) {
        if (Collections.list(request.getHeaders("Content-Type")).stream()
                        .distinct()
                        .count()
                > 1) {
            throw new BadCallException(400, "The Content-Type header has conflicting values.");
        }
        if (!requireNonNullElse(request.getHeader("Content-Encoding"), "identity")
                .matches("(?i)identity|utf-?8|")) {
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

    private static Function<byte[], String> decoderOf(HttpServletRequest request) {
        Charset named = namedCharset(request);
        Charset charset = charsetOf(request);
        // Where the client names none, the charset is the application's own choice.
        return named != null || charset.equals(UTF_8)
                ? bytes -> SentText.decode(bytes, named)
                : bytes -> new String(bytes, charset);
    }

    private static @Nullable Charset namedCharset(HttpServletRequest request) {
        return Text.lower(requireNonNullElse(request.getContentType(), "")).contains("charset")
                ? charsetOf(request)
                : null;
    }

    /** In a charset that does not agree with ASCII, the application and Weir would not even find the same fields. */
    private static Charset charsetOf(HttpServletRequest request) {
        try {
            Charset charset = Charset.forName(requireNonNullElse(request.getCharacterEncoding(), "UTF-8"));
            if (new String("name=%41".getBytes(US_ASCII), charset).equals("name=%41")) {
                return charset;
            }
        } catch (IllegalArgumentException unknown) {
            // Refused below.
        }
        throw new BadCallException(400, "The body's charset is not supported. Send it as UTF-8.");
    }
}
