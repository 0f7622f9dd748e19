package dev.weir.servlet.internal;

import io.undertow.servlet.handlers.ServletRequestContext;
import io.undertow.util.HttpString;
import java.util.Map;

/** Undertow clears a response's headers when a servlet throws. Loaded only where Undertow is present. */
final class UndertowHeaders {
    private UndertowHeaders() {}

    /** Sets these headers just before the current request's response is sent. */
    static void setAtCommit(Map<String, String> headers) {
        ServletRequestContext current = ServletRequestContext.current();
        if (current != null && !current.getExchange().isResponseStarted()) {
            current.getExchange()
                    .addResponseCommitListener(exchange -> headers.forEach(
                            (name, value) -> exchange.getResponseHeaders().put(new HttpString(name), value)));
        }
    }
}
