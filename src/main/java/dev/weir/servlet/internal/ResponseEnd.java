package dev.weir.servlet.internal;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

/**
 * Finds the moment at which a request's response is complete, and settles its calls then: when a filter's chain returns,
 * or for an asynchronous response when the container says so.
 */
final class ResponseEnd implements AsyncListener {
    private final ServletExchange exchange;
    private final HttpServletResponse response;
    /** How many of Weir's filters are on the stack. A container runs one dispatch of a request at a time. */
    private int passes;

    private volatile boolean listening;
    private volatile boolean failed;

    ResponseEnd(ServletExchange exchange, HttpServletResponse response) {
        this.exchange = exchange;
        this.response = response;
    }

    /** Returns what {@link #passEnded} needs to tell the calls of this pass from earlier ones. */
    int passBegins() {
        if (passes++ == 0) {
            exchange.charges.setEnded(false);
        }
        return exchange.charges.unsettledCount();
    }

    void passEnded(int earlierCalls, HttpServletRequest request, boolean threw) {
        passes--;
        failed |= threw && listening;
        boolean matters = exchange.active.hasAnnotations || exchange.charges.unsettledCount() > 0;
        if (matters && !listening && request.isAsyncStarted()) {
            failed = threw;
            listenTo(request.getAsyncContext());
        }
        if (matters && !listening) {
            exchange.charges.setEnded(passes == 0);
            if (exchange.charges.unsettledCount() > earlierCalls) {
                exchange.weir.engine.awaitSettled(exchange.settle(earlierCalls, status(threw)));
            }
        }
    }

    void listenTo(AsyncContext context) {
        if (!listening) {
            listening = true;
            context.addListener(this);
        }
    }

    /**
     * A failure may leave the status at 200, which must not pass for a success. But a 200 that has gone out stays one:
     * otherwise a client could earn a refund by hanging up.
     */
    private int status(boolean hasFailed) {
        int status = response.getStatus();
        return hasFailed && status < 400 && !response.isCommitted() ? 500 : status;
    }

    private void noteFailure() {
        failed |= !response.isCommitted();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // This may be a thread for input and output, which must not wait.
    public void onComplete(AsyncEvent event) {
        exchange.charges.setEnded(true);
        int status = response.getStatus();
        exchange.settle(0, failed && status < 400 ? 500 : status);
    }

    @Override
    public void onTimeout(AsyncEvent event) {
        noteFailure();
    }

    @Override
    public void onError(AsyncEvent event) {
        noteFailure();
    }

    @Override
    public void onStartAsync(AsyncEvent event) {
        event.getAsyncContext().addListener(this);
    }
}
