package dev.weir.servlet.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.caller.internal.BadCallException;
import dev.weir.caller.internal.LeftBehindException;
import dev.weir.caller.internal.Params;
import dev.weir.http.internal.BodyFields;
import dev.weir.http.internal.BodyParser;
import dev.weir.http.internal.BodyType;
import dev.weir.http.internal.RequestParams;
import jakarta.servlet.http.HttpServletRequest;
import java.nio.ByteBuffer;
import java.util.Collections;

/** Chooses how to read a body, so that Weir finds the same fields as the application, or refuses the request. */
final class BodyReader {
    private BodyReader() {}

    /** See {@link Params#values} for {@code strict}. */
    static BodyFields fieldsOf(HttpServletRequest request, boolean strict) {
        BodyType type = BodyReader.typeOf(request);
        if (type == BodyType.NONE && request.getQueryString() == null) {
            // A test's mock has parameters that stand nowhere.
            return ContainerFields.ofParameters(request);
        }
        if (type == BodyType.NONE || (type == BodyType.OTHER && !strict)) {
            return BodyFields.NONE;
        }
        if (strict) {
            BodyParser.requireOneMeaning(
                    Collections.list(request.getHeaders("Content-Type")), request.getHeader("Content-Encoding"));
        }
        if (request.getContentLengthLong() > BodyFields.LARGEST_BODY) {
            throw BodyFields.tooLarge();
        }
        BodyRequest wrapper = BodyRequest.find(request);
        if (type == BodyType.MULTIPART && (wrapper == null || !wrapper.isOpened())) {
            BodyFields parts =
                    ContainerFields.ofParts(request, parserOf(request).namedCharset());
            if (parts != null) {
                return parts;
            }
        }
        ByteBuffer body = wrapper == null ? ByteBuffer.allocate(0) : wrapper.whole();
        if (!body.hasRemaining()) {
            // Someone had the container parse the body first, so there is nothing left to spoil.
            return type == BodyType.FORM ? ContainerFields.ofParameters(request) : BodyFields.NONE;
        }
        return parserOf(request).fieldsOf(type, body, strict);
    }

    private static BodyParser parserOf(HttpServletRequest request) {
        return new BodyParser(
                requireNonNullElse(request.getContentType(), ""), request.getCharacterEncoding(), ParameterLimit.MOST);
    }

    static BodyType typeOf(HttpServletRequest request) {
        return BodyType.of(
                request.getMethod(),
                request.getContentType(),
                request.getContentLengthLong(),
                request.getHeader("Transfer-Encoding") != null,
                request.getProtocol().startsWith("HTTP/1"));
    }

    static Params paramsOf(HttpServletRequest request) {
        return new RequestParams(request.getQueryString(), typeOf(request), strict -> fieldsOf(request, strict));
    }

    /** The same for any thread, holding nothing of the container's. It does not wait for a body that is unread. */
    static Params copyOfParams(HttpServletRequest request) {
        BodyRequest wrapper = BodyRequest.find(request);
        if (wrapper != null && wrapper.isUnread()) {
            return new RequestParams(request.getQueryString(), typeOf(request), strict -> {
                throw new LeftBehindException("a body that has not been read");
            });
        }
        BodyFields ifStrict = readNow(request, true);
        BodyFields otherwise = readNow(request, false);
        return new RequestParams(request.getQueryString(), typeOf(request), strict -> strict ? ifStrict : otherwise);
    }

    private static BodyFields readNow(HttpServletRequest request, boolean strict) {
        try {
            return fieldsOf(request, strict);
        } catch (BadCallException e) {
            return name -> {
                throw e;
            };
        }
    }
}
