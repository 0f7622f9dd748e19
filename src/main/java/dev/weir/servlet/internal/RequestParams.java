package dev.weir.servlet.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.weir.caller.internal.BadCallException;
import dev.weir.caller.internal.LeftBehindException;
import dev.weir.caller.internal.Params;
import dev.weir.caller.internal.SentText;
import jakarta.servlet.http.HttpServletRequest;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The parameters of a servlet request: those of its query, and the fields of its body. */
final class RequestParams implements Params {
    private final ByteBuffer query;
    private final boolean isForm;

    /** Takes whether to be strict. */
    private final Function<Boolean, BodyFields> body;

    private RequestParams(HttpServletRequest request, Function<Boolean, BodyFields> body) {
        this.query =
                ByteBuffer.wrap(requireNonNullElse(request.getQueryString(), "").getBytes(UTF_8));
        this.isForm = BodyType.of(request) == BodyType.FORM;
        this.body = body;
    }

    static Params of(HttpServletRequest request) {
        return new RequestParams(request, strict -> BodyReader.fieldsOf(request, strict));
    }

    /** The same for any thread, holding nothing of the container's. It does not wait for a body that is unread. */
    static Params copyOf(HttpServletRequest request) {
        BodyRequest wrapper = BodyRequest.find(request);
        if (wrapper != null && wrapper.isUnread()) {
            return new RequestParams(request, strict -> {
                throw new LeftBehindException("a body that has not been read");
            });
        }
        BodyFields ifStrict = readNow(request, true);
        BodyFields otherwise = readNow(request, false);
        return new RequestParams(request, strict -> strict ? ifStrict : otherwise);
    }

    private static BodyFields readNow(HttpServletRequest request, boolean strict) {
        try {
            return BodyReader.fieldsOf(request, strict);
        } catch (BadCallException e) {
            return name -> {
                throw e;
            };
        }
    }

    @Override
    public List<String> values(String name, boolean strict) {
        FieldName field = new FieldName(name, strict);
        // The container has bounded the query.
        List<String> values = FormEncoding.find(field, query, bytes -> SentText.decode(bytes, null), Integer.MAX_VALUE);
        try {
            List<String> inBody = body.apply(strict).values(field);
            // Where the container has parsed the body, its reading of the query is in there too.
            return Stream.concat(values.stream(), inBody.stream()).toList();
        } catch (BadCallException | LeftBehindException unreadable) {
            // A key in the query, such as an API key, must not stand in the way of a large upload.
            if (strict || isForm || values.isEmpty()) {
                throw unreadable;
            }
            return values;
        }
    }
}
