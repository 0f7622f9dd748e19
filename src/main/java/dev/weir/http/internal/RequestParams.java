package dev.weir.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.weir.caller.internal.BadCallException;
import dev.weir.caller.internal.LeftBehindException;
import dev.weir.caller.internal.Params;
import dev.weir.caller.internal.SentText;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parameters of a request: those of its query, and the fields of its body. */
public final class RequestParams implements Params {
    private final ByteBuffer query;
    private final boolean isForm;

    /** Takes whether to be strict. */
    private final Function<Boolean, BodyFields> body;

    public RequestParams(@Nullable String query, BodyType type, Function<Boolean, BodyFields> body) {
        this.query = ByteBuffer.wrap(requireNonNullElse(query, "").getBytes(UTF_8));
        this.isForm = type == BodyType.FORM;
        this.body = body;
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
