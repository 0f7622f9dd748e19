package dev.weir.servlet.internal;

import dev.weir.caller.internal.CurrentRequest;
import dev.weir.http.internal.Rejection;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.function.UnaryOperator;

/**
 * An {@code AsyncContext} whose tasks keep their caller, and answer a refusal that they leave uncaught. It also says
 * when it is about to complete.
 */
final class CarryingContext implements AsyncContext {
    private final AsyncContext context;
    private final ServletExchange exchange;

    private final ServletResponse response;

    CarryingContext(AsyncContext context, ServletExchange exchange) {
        this.response = exchange.watchesResponse
                        && context.getResponse() instanceof HttpServletResponse http
                        && context.getRequest() instanceof HttpServletRequest request
                ? WatchedResponse.wrap(http, exchange.end, request)
                : context.getResponse();
        this.context = context;
        this.exchange = exchange;
    }

    @Override
    public void start(Runnable task) {
        context.start(CurrentRequest.bind(exchange.carried(true), () -> {
            try {
                task.run();
            } catch (RuntimeException e) {
                Rejection rejection = Rejection.causing(e);
                if (rejection == null || exchange.charges.hasEnded()) {
                    throw e;
                }
                answer(rejection);
            }
        }));
    }

    private void answer(Rejection rejection) {
        try {
            if (!context.getResponse().isCommitted()) {
                exchange.rejectMidway(rejection, (HttpServletRequest) context.getRequest(), (HttpServletResponse)
                        context.getResponse());
            }
        } catch (IOException clientIsGone) {
            // The request is still completed below.
        }
        complete();
    }

    /** Applications find a context in their own collections by the one in its event, so that must be this one too. */
    private AsyncListener shownThisContext(AsyncListener listener) {
        UnaryOperator<AsyncEvent> own = event ->
                new AsyncEvent(this, event.getSuppliedRequest(), event.getSuppliedResponse(), event.getThrowable());
        return new AsyncListener() {
            @Override
            public void onComplete(AsyncEvent event) throws IOException {
                listener.onComplete(own.apply(event));
            }

            @Override
            public void onTimeout(AsyncEvent event) throws IOException {
                listener.onTimeout(own.apply(event));
            }

            @Override
            public void onError(AsyncEvent event) throws IOException {
                listener.onError(own.apply(event));
            }

            @Override
            public void onStartAsync(AsyncEvent event) throws IOException {
                // This event has the context of the next cycle.
                listener.onStartAsync(event);
            }
        };
    }

    @Override
    public void addListener(AsyncListener listener) {
        context.addListener(shownThisContext(listener));
    }

    @Override
    public void addListener(AsyncListener listener, ServletRequest request, ServletResponse response) {
        context.addListener(shownThisContext(listener), request, response);
    }

    @Override
    public <T extends AsyncListener> T createListener(Class<T> type) throws ServletException {
        return context.createListener(type);
    }

    @Override
    public ServletRequest getRequest() {
        return context.getRequest();
    }

    @Override
    public ServletResponse getResponse() {
        return response;
    }

    @Override
    public boolean hasOriginalRequestAndResponse() {
        return context.hasOriginalRequestAndResponse();
    }

    @Override
    public void dispatch() {
        context.dispatch();
    }

    @Override
    public void dispatch(String path) {
        context.dispatch(path);
    }

    @Override
    public void dispatch(ServletContext servletContext, String path) {
        context.dispatch(servletContext, path);
    }

    @Override
    public void complete() {
        if (exchange.watchesResponse && !exchange.charges.hasEnded() && response instanceof HttpServletResponse http) {
            exchange.end.comesWith(http.getStatus());
        }
        context.complete();
    }

    @Override
    public void setTimeout(long timeout) {
        context.setTimeout(timeout);
    }

    @Override
    public long getTimeout() {
        return context.getTimeout();
    }
}
