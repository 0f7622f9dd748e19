package dev.weir.http;

import dev.weir.Decision;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/**
 * Writes refusals in the application's own form, for the filter and the annotation alike. Make it a CDI bean, or
 * list it for {@code ServiceLoader}. It must be thread-safe.
 *
 * <pre>{@code
 * public class Envelope implements RefusalWriter {
 *     public void write(HttpServletRequest request, HttpServletResponse response, Decision decision)
 *             throws IOException {
 *         response.setContentType("application/json");
 *         response.getWriter().write("{\"ok\":false,\"error\":\"slow down\"}");
 *     }
 * }
 * }</pre>
 */
public interface RefusalWriter {
    /**
     * Writes one refusal. The status is already 429, the limit's headers are set, and text is written as UTF-8; any
     * of that may be changed. If it throws, or leaves the response untouched, Weir writes its own body.
     *
     * @param request the refused request
     * @param response its response
     * @param decision the refusal
     * @throws IOException if the response cannot be written
     */
    void write(HttpServletRequest request, HttpServletResponse response, Decision decision) throws IOException;
}
