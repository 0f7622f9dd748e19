package dev.weir.http.internal;

import dev.weir.Decision;
import dev.weir.http.RefusalWriter;
import dev.weir.internal.support.ThrottledLog;
import dev.weir.runtime.internal.Weir;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Chooses a rejection's status and body: the application's {@link RefusalWriter}, its error page, or Weir's own. */
public final class Responder {

    private final @Nullable RefusalWriter writer;
    private final @Nullable CorsSource cors;
    private final ThrottledLog failures = new ThrottledLog();

    public Responder(Weir weir) {
        this.writer = weir.components.one(RefusalWriter.class).orElse(null);
        this.cors = weir.components.one(CorsSource.class).orElse(null);
    }

    /** Without this a browser reports a CORS error, and its script never sees the refusal. */
    public void allowOrigin(HttpServletRequest request, HttpServletResponse response) {
        if (cors != null
                && request.getHeader("Origin") != null
                && !response.containsHeader("Access-Control-Allow-Origin")) {
            cors.allowOrigin(request, response);
        }
    }

    public Reply reply(
            HttpExchange exchange, Rejection rejection, HttpServletRequest request, HttpServletResponse response) {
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
        return exchange.replyTo(rejection, exchange.active.settings.http().errorPage(), response::setHeader);
    }
}
