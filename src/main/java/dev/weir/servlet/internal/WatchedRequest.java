package dev.weir.servlet.internal;

import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import org.jspecify.annotations.Nullable;

/**
 * Tells Weir when a request turns asynchronous. Containers differ on whether one that was started and dispatched at
 * once still says so afterwards.
 */
final class WatchedRequest extends HttpServletRequestWrapper {
    private final ServletExchange exchange;
    private volatile @Nullable CarryingContext carrying;

    private WatchedRequest(HttpServletRequest request, ServletExchange exchange) {
        super(request);
        this.exchange = exchange;
    }

    static HttpServletRequest wrap(HttpServletRequest request, ServletExchange exchange) {
        boolean watched = request instanceof WatchedRequest
                || (request instanceof ServletRequestWrapper wrapper && wrapper.isWrapperFor(WatchedRequest.class));
        return watched || !request.isAsyncSupported() ? request : new WatchedRequest(request, exchange);
    }

    @Override
    public AsyncContext startAsync() {
        return started(super.startAsync());
    }

    @Override
    public AsyncContext startAsync(ServletRequest request, ServletResponse response) {
        return started(super.startAsync(request, response));
    }

    private AsyncContext started(AsyncContext context) {
        exchange.end.listenTo(context);
        if (!exchange.active.hasAnnotations && !exchange.watchesResponse) {
            return context;
        }
        CarryingContext started = new CarryingContext(context, exchange);
        carrying = started;
        return started;
    }

    @Override
    public AsyncContext getAsyncContext() {
        AsyncContext context = super.getAsyncContext();
        return requireNonNullElse(carrying, context);
    }
}
