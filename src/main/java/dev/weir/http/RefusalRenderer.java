package dev.weir.http;

import dev.weir.Decision;
import dev.weir.caller.Caller;

/**
 * Writes refusals in the application's own form, as a {@code RefusalWriter} does, and needs no Servlet API. So it works
 * on every stack. Make it a bean, or list it for {@code ServiceLoader}. It must be thread-safe, and must not block.
 *
 * <pre>{@code
 * RefusalRenderer envelope = (caller, decision, response) -> response.body("application/json", "{\"ok\":false}");
 * }</pre>
 */
public interface RefusalRenderer {
    /**
     * Writes one refusal. The status is already 429, and the limit's headers are set. If it throws, or gives no body,
     * Weir writes its own.
     *
     * @param caller the refused request
     * @param decision the refusal
     * @param response its response
     */
    void render(Caller caller, Decision decision, Response response);

    /** What a renderer can set. Only Weir implements it. */
    interface Response {
        /**
         * Replaces the status.
         *
         * @param status an HTTP status
         */
        void status(int status);

        /**
         * Sets a header.
         *
         * @param name the header's name
         * @param value its value
         */
        void header(String name, String value);

        /**
         * Sets the body.
         *
         * @param contentType such as {@code application/json}
         * @param text sent as UTF-8
         */
        void body(String contentType, String text);
    }
}
