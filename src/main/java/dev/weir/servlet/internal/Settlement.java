package dev.weir.servlet.internal;

import dev.weir.internal.engine.Engine;
import dev.weir.internal.store.CallResult;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.util.concurrent.CompletableFuture;

/** Tells a request's charges its final status: when the chain ends, or for an async response when that completes. */
final class Settlement implements AsyncListener {
    private final Engine engine;
    private final CallResult result;
    private final HttpServletRequest request;
    private final HttpServletResponse response;
    private volatile boolean listening;
    private volatile boolean failed;

    Settlement(Engine engine, CallResult result, HttpServletRequest request, HttpServletResponse response) {
        this.engine = engine;
        this.result = result;
        this.request = request;
        this.response = response;
    }

    /** Containers differ on whether a request that was started and dispatched at once still says it is async. */
    HttpServletRequest watchedRequest() {
        return new HttpServletRequestWrapper(request) {
            @Override
            public AsyncContext startAsync() {
                return listenTo(super.startAsync());
            }

            @Override
            public AsyncContext startAsync(ServletRequest from, ServletResponse to) {
                return listenTo(super.startAsync(from, to));
            }
        };
    }

    private AsyncContext listenTo(AsyncContext context) {
        if (!listening) {
            listening = true;
            context.addListener(this);
        }
        return context;
    }

    void chainEnded(boolean threw) {
        failed |= threw;
        if (!listening && request.isAsyncStarted()) {
            listenTo(request.getAsyncContext());
        }
        if (!listening) {
            engine.awaitSettled(settle());
        }
    }

    /** A timeout or an error may leave the status at 200, which must not pass for a success. */
    private CompletableFuture<?> settle() {
        int status = response.getStatus();
        return engine.settle(result, failed && status < 400 ? 500 : status);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // This may be a thread for input and output, which must not wait.
    public void onComplete(AsyncEvent event) {
        settle();
    }

    @Override
    public void onTimeout(AsyncEvent event) {
        failed = true;
    }

    @Override
    public void onError(AsyncEvent event) {
        failed = true;
    }

    @Override
    public void onStartAsync(AsyncEvent event) {
        event.getAsyncContext().addListener(this);
    }
}
