package dev.weir.servlet.internal;

import dev.weir.http.internal.HttpExchange;
import dev.weir.http.internal.UsageRoute;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/**
 * Shows Weir the request as the servlet gets it, and answers {@code usage.path}. It is mapped by servlet name, which
 * puts it after every filter that is mapped by URL, even one that a listener adds later.
 */
public final class LastFilter implements Filter {
    public LastFilter() {}

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (request instanceof HttpServletRequest http
                && request.getAttribute(HttpExchange.ATTRIBUTE) instanceof ServletExchange exchange) {
            exchange.enter(http);
            exchange.warnOfLateKeys("Map that filter before Weir's, or declare RateLimitFilter after it.");
            if (RequestPaths.asksForUsage(http, exchange.weir.settings.fixed())) {
                Answers.send(UsageRoute.answer(exchange, http.getMethod()), (HttpServletResponse) response);
                return;
            }
        }
        chain.doFilter(request, response);
    }
}
