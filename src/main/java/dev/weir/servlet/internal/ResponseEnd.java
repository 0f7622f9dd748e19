package dev.weir.servlet.internal;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

/**
 * Finds the moment at which a request's response is complete, and settles its calls then: when a filter's chain
 * returns, or for an asynchronous response when the container says so. Where slots or true costs are at stake, it is
 * also told just before.
 */
final class ResponseEnd implements AsyncListener {
    private final ServletExchange exchange;
    private final HttpServletResponse response;
    /** How many of Weir's filters are on the stack. A container runs one dispatch of a request at a time. */
    private int passes;

    private volatile boolean listening;
    /** Whether the response will outlast the present dispatch. */
    private volatile boolean isAsync;

    private volatile boolean failed;

    ResponseEnd(ServletExchange exchange, HttpServletResponse response) {
        this.exchange = exchange;
        this.response = response;
    }

    /** Returns what {@link #passEnded} needs to tell the calls of this pass from earlier ones. */
    int passBegins(HttpServletRequest request) {
        if (passes++ == 0) {
            exchange.charges.setEnded(false);
            isAsync &= request.getDispatcherType() != DispatcherType.ASYNC;
        }
        return passes == 1 ? 0 : exchange.charges.unsettledCount();
    }

    void passEnded(int earlierCalls, HttpServletRequest request, boolean threw) {
        passes--;
        if (passes == 0 && exchange.shedding.isInProgress()) {
            if (request.isAsyncStarted() && !response.isCommitted()) {
                listenTo(request.getAsyncContext());
            } else {
                exchange.shedding.leave(counted(response.getStatus(), threw), request.isAsyncStarted());
            }
        }
        if (!exchange.active.hasAnnotations && exchange.charges.unsettledCount() == 0) {
            return;
        }
        if (!isAsync && request.isAsyncStarted()) {
            listenTo(request.getAsyncContext());
        }
        if (threw && isAsync) {
            noteFailure();
        } else if (!isAsync && !(threw && passes > 0)) {
            // An exception that is on its way through the application's filters may still become a 401.
            exchange.charges.setEnded(passes == 0);
            if (exchange.charges.unsettledCount() > earlierCalls) {
                boolean hasFailed = failed || (threw && !response.isCommitted());
                exchange.weir.engine.settlements.await(
                        exchange.settle(earlierCalls, counted(response.getStatus(), hasFailed)));
            }
        }
    }

    boolean isWithinFilters() {
        return passes > 0;
    }

    void listenTo(AsyncContext context) {
        isAsync = true;
        if (!listening) {
            listening = true;
            context.addListener(this);
        }
    }

    /** The client is about to see the end of a response with this status. */
    void comesWith(int status) {
        exchange.weir.engine.settlements.await(exchange.settleAhead(counted(status, failed)));
    }

    /** Undertow never completes an asynchronous response whose client has gone, unless the application does. */
    @SuppressWarnings("FutureReturnValueIgnored") // Nobody is left to wait for it.
    void clientIsGone() {
        if (isAsync) {
            exchange.releaseSlots();
        }
    }

    /** A failure may leave the status at 200, which must not pass for a success. */
    private static int counted(int status, boolean hasFailed) {
        return hasFailed && status < 400 ? 500 : status;
    }

    /** A status that has gone out stands. Otherwise a client could earn a refund by hanging up. */
    private void noteFailure() {
        if (!response.isCommitted()) {
            failed = true;
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // This may be a thread for input and output, which must not wait.
    public void onComplete(AsyncEvent event) {
        exchange.charges.setEnded(true);
        exchange.shedding.leave(counted(response.getStatus(), failed), false);
        exchange.settle(0, counted(response.getStatus(), failed));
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
