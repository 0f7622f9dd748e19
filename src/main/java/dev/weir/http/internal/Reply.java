package dev.weir.http.internal;

import dev.weir.internal.support.Text;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A rejection's status and body. With an {@code errorPageMessage}, the container's error page is sent and not the body.
 */
public record Reply(
        int status,
        @Nullable String contentType,
        ByteBuffer body,
        @Nullable String errorPageMessage) {
    /** Weir's own body, for a client that sent this {@code Accept} header. */
    public static Reply standard(Rejection rejection, LimitHeaders headers, String accept, boolean errorPage) {
        boolean html = asksForHtml(Text.lower(accept));
        return new Reply(
                rejection.status(),
                html ? "text/html;charset=UTF-8" : Rejection.PROBLEM_JSON,
                ByteBuffer.wrap(html ? rejection.html() : rejection.problem(headers)),
                errorPage ? rejection.detail() : null);
    }

    /** The JDK's {@code HttpURLConnection} asks for HTML and two kinds of image by default, and is no browser. */
    private static boolean asksForHtml(String accept) {
        return accept.contains("text/html")
                && !accept.contains("json")
                && !accept.startsWith("text/html, image/gif, image/jpeg");
    }
}
