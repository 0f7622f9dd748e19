package dev.weir.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.config.internal.Settings;
import dev.weir.internal.support.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;

/** A whole response of Weir's own, for an adapter to send. */
public record Answer(int status, Map<String, String> headers, Body body) {
    /** It may block, and if the store does not answer it may throw before its first byte. */
    public interface Body {
        void writeTo(OutputStream out) throws IOException;
    }

    public static Answer of(int status, String contentType, byte[] body) {
        return new Answer(
                status,
                Map.of("Content-Type", contentType, "Content-Length", Integer.toString(body.length)),
                out -> out.write(body));
    }

    public static Answer json(Object value) {
        return of(200, "application/json", Json.write(value).getBytes(UTF_8));
    }

    public static Answer problem(Rejection rejection) {
        Map<String, String> headers = new HashMap<>();
        rejection.writeHeaders(new Settings.Http(false, false, false, false), new LimitHeaders(), headers::put);
        return of(rejection.status(), Rejection.PROBLEM_JSON, rejection.problem(new LimitHeaders()))
                .with(headers);
    }

    public Answer with(Map<String, String> more) {
        Map<String, String> all = new HashMap<>(headers);
        all.putAll(more);
        return new Answer(status, all, body);
    }
}
