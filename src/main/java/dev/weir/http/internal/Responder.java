package dev.weir.http.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.Decision;
import dev.weir.config.internal.Settings;
import dev.weir.http.RefusalWriter;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.ThrottledLog;
import dev.weir.runtime.internal.Weir;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Chooses a rejection's status and body: the application's {@link RefusalWriter}, its error page, or Weir's own. */
public final class Responder {
    /** With an {@code errorPageMessage}, the container's error page is sent and not the body. */
    public record Reply(
            int status,
            @Nullable String contentType,
            ByteBuffer body,
            @Nullable String errorPageMessage) {}

    private final @Nullable RefusalWriter writer;
    private final ThrottledLog failures = new ThrottledLog();

    public Responder(Weir weir) {
        this.writer = weir.components.one(RefusalWriter.class).orElse(null);
    }

    public Reply reply(
            Rejection rejection, Settings.Http style, HttpServletRequest request, HttpServletResponse response) {
        Decision refusal = rejection.refusal();
        if (writer != null && refusal != null) {
            try {
                RecordedResponse recorded = new RecordedResponse(response, rejection.status());
                writer.write(request, recorded, refusal);
                Reply own = recorded.reply();
                if (own != null) {
                    return own;
                }
            } catch (IOException | RuntimeException e) {
                failures.warn("The RefusalWriter threw, so Weir's own body was sent", e);
            }
        }
        boolean html = asksForHtml(Text.lower(requireNonNullElse(request.getHeader("Accept"), "")));
        return new Reply(
                rejection.status(),
                html ? "text/html;charset=UTF-8" : Rejection.PROBLEM_JSON,
                ByteBuffer.wrap(html ? rejection.html() : rejection.problem()),
                style.errorPage() ? rejection.detail() : null);
    }

    /** The JDK's {@code HttpURLConnection} asks for HTML and two kinds of image by default, and is no browser. */
    private static boolean asksForHtml(String accept) {
        return accept.contains("text/html")
                && !accept.contains("json")
                && !accept.startsWith("text/html, image/gif, image/jpeg");
    }
}
