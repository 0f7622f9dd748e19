package dev.weir.servlet.internal;

import dev.weir.internal.support.Text;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;

/** What a request says that its body is. */
enum BodyType {
    NONE,
    FORM,
    MULTIPART,
    JSON,
    OTHER;

    static BodyType of(HttpServletRequest request) {
        long length = request.getContentLengthLong();
        String header = request.getContentType();
        // In HTTP/2 a body needs neither a length nor a type.
        boolean mayHaveBody = length > 0
                || (length < 0
                        && (request.getHeader("Transfer-Encoding") != null
                                || (!request.getProtocol().startsWith("HTTP/1")
                                        && (header != null
                                                || !List.of("GET", "HEAD").contains(request.getMethod())))));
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
}
