package dev.weir.servlet.internal;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import org.jspecify.annotations.Nullable;

/**
 * Tells Weir when a request turns asynchronous. Containers differ on whether one that was started and dispatched at
 * once still says so afterwards. It also tells of a true cost that is set on the request.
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
        // A container throws here if the request is not asynchronous, and a mock returns null.
        AsyncContext context = super.getAsyncContext();
        AsyncContext started = carrying;
        return started != null ? started : context;
    }

    /** A stream's worker may learn the cost only after its client has left, and the container has taken the request back. */
    @Override
    public void setAttribute(String name, @Nullable Object value) {
        if (!exchange.active.costAttributes.contains(name)) {
            super.setAttribute(name, value);
            return;
        }
        exchange.weir.engine.settlements.await(exchange.noteCost(name, value));
        if (!exchange.charges.hasEnded()) {
            super.setAttribute(name, value);
        }
    }
}
