package dev.weir.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.Decision;
import dev.weir.caller.internal.Call;
import dev.weir.http.RefusalRenderer;
import dev.weir.internal.support.ThrottledLog;
import dev.weir.runtime.internal.Weir;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Has the application's {@link RefusalRenderer} write a refusal, if there is one. */
public final class Rendering {
    private final @Nullable RefusalRenderer renderer;
    private final ThrottledLog failures = new ThrottledLog();

    private static final class Recorded implements RefusalRenderer.Response {
        final Map<String, String> headers = new LinkedHashMap<>();
        int status;
        String type = "";

        @Nullable
        String text;

        @Override
        public void status(int chosen) {
            status = chosen;
        }

        @Override
        public void header(String name, String value) {
            // The value may be a client's own text.
            headers.put(name, value.replaceAll("\\p{Cntrl}", " "));
        }

        @Override
        public void body(String contentType, String body) {
            type = contentType.matches("(?i)text/[^;]*") ? contentType + ";charset=UTF-8" : contentType;
            text = body;
        }
    }

    public Rendering(Weir weir) {
        this.renderer = weir.components.one(RefusalRenderer.class).orElse(null);
    }

    /** The renderer's reply, or else Weir's own. Call it after the rejection's headers are set. */
    Reply reply(HttpExchange exchange, Rejection rejection, boolean errorPage, BiConsumer<String, String> setHeader) {
        Decision refusal = rejection.refusal();
        if (renderer != null && refusal != null) {
            try {
                Recorded own = new Recorded();
                own.status(rejection.status());
                renderer.render(new Call(exchange, null, exchange.active.addresses), refusal, own);
                own.headers.forEach(setHeader);
                if (own.text != null) {
                    return new Reply(own.status, own.type, ByteBuffer.wrap(own.text.getBytes(UTF_8)), null);
                }
            } catch (RuntimeException e) {
                failures.warn("The RefusalRenderer threw, so Weir's own body was sent", e);
            }
        }
        return Reply.standard(rejection, exchange.headers, String.join(",", exchange.headerLines("Accept")), errorPage);
    }
}
