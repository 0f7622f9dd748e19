package dev.weir.servlet.internal;

import dev.weir.RateLimitExceededException;
import dev.weir.caller.internal.CurrentRequest;
import dev.weir.http.internal.BodyType;
import dev.weir.http.internal.ChargesAhead;
import dev.weir.http.internal.EarlyAnswers;
import dev.weir.http.internal.Rejection;
import dev.weir.http.internal.Responder;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.support.Futures;
import dev.weir.runtime.internal.Weir;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;

/** Counts the requests of a sign-in that the container runs before any filter, as it does Jakarta Security's. */
public final class ContainerSignIn {
    /** One run of the sign-in. */
    public interface Attempt {
        /** Returns whether it has answered the request. */
        boolean run(HttpServletRequest request) throws Exception;
    }

    /** Marks an application that has such a sign-in, as a {@linkplain Weir#service service}. */
    public record Present(boolean isPresent) {}

    private ContainerSignIn() {}

    /** Returns false if Weir has refused the request, and answered it. */
    public static boolean pass(Weir weir, HttpServletRequest original, HttpServletResponse response, Attempt attempt)
            throws Exception {
        if (!weir.settings.active().watchesSignIns) {
            attempt.run(original);
            return true;
        }
        ServletExchange exchange =
                ServletExchange.of(original, response, weir, weir.service(Responder.class, Responder::new));
        if (exchange.end.isWithinFilters()) {
            // The application has asked for the sign-in itself, and Weir's filters are around that.
            return runUnlessRefused(exchange, original, response, () -> attempt.run(original));
        }
        exchange.arrive(original, weir.service(EarlyAnswers.class, EarlyAnswers::new));
        // The sign-in gets a form's fields from the container, so Weir must not take its bytes away.
        HttpServletRequest request = List.of(BodyType.FORM, BodyType.MULTIPART).contains(BodyReader.typeOf(original))
                ? original
                : BodyRequest.wrap(original, response, exchange.bodyUseAhead(original));
        exchange.enter(request);
        try (CurrentRequest.Scope scope = CurrentRequest.enter(exchange)) {
            boolean admitted = runUnlessRefused(exchange, request, response, () -> {
                ChargesAhead ahead = exchange.ahead;
                CallResult result = ahead == null ? CallResult.UNLIMITED : Futures.join(ahead.decideOnArrival());
                if (!result.allowed()) {
                    throw new RateLimitExceededException(result);
                }
                boolean answered = attempt.run(request);
                if (answered) {
                    Optional.ofNullable(ahead).map(ChargesAhead::countAnswered).ifPresent(Futures::join);
                    settle(exchange, response);
                }
                return answered;
            });
            if (!admitted) {
                settle(exchange, response);
            }
            return admitted;
        }
    }

    private static void settle(ServletExchange exchange, HttpServletResponse response) {
        exchange.weir.engine.settlements.await(exchange.settle(0, response.getStatus()));
    }

    private static boolean runUnlessRefused(
            ServletExchange exchange, HttpServletRequest request, HttpServletResponse response, Callable<Boolean> step)
            throws Exception {
        try {
            step.call();
            return true;
        } catch (Exception e) {
            Rejection rejection = Rejection.causing(e);
            if (rejection == null || response.isCommitted()) {
                throw e;
            }
            exchange.rejectMidway(rejection, request, response);
            return false;
        }
    }
}
