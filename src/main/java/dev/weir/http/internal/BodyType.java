package dev.weir.http.internal;

import dev.weir.internal.support.Text;
import dev.weir.runtime.internal.BodyUse;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a request says that its body is. */
public enum BodyType {
    NONE,
    FORM,
    MULTIPART,
    JSON,
    OTHER;

    /** {@code length} is negative if the request states none. */
    public static BodyType of(String method, @Nullable String header, long length, boolean isChunked, boolean isHttp1) {
        // In HTTP/2 a body needs neither a length nor a type.
        boolean mayHaveBody = length > 0
                || (length < 0
                        && (isChunked
                                || (!isHttp1
                                        && (header != null
                                                || !List.of("GET", "HEAD").contains(method)))));
        if (!mayHaveBody) {
            return NONE;
        }
        String type = header == null ? "" : Text.lower(header.split(";", 2)[0].strip());
        if (type.startsWith("application/x-www-form-urlencoded")) {
            return FORM;
        }
        if (type.startsWith("multipart/form-data")) {
            return MULTIPART;
        }
        return type.endsWith("/json") || type.endsWith("+json") ? JSON : OTHER;
    }

    /** Whether such a body must be kept for the policies that may read it. */
    public boolean isReadBy(BodyUse use) {
        return use != BodyUse.NONE && this != NONE && (this != OTHER || use == BodyUse.ANY_TYPE);
    }
}
