package dev.weir.http.internal;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.RateLimitExceededException;
import dev.weir.caller.internal.BadCallException;
import dev.weir.caller.internal.BasicName;
import dev.weir.caller.internal.CurrentRequest;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.support.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a security framework checks a password. A login answers a right one and a wrong one alike with a redirect, so
 * the result of the check, and not the status, decides a refund.
 */
public final class PasswordCheck {
    private final HttpExchange exchange;
    private final String name;

    private PasswordCheck(HttpExchange exchange, String name) {
        this.exchange = exchange;
        this.name = name;
    }

    /** Null if this thread serves no request that Weir watches. Throws if the password may not be checked. */
    public static @Nullable PasswordCheck begin(@Nullable String name) {
        return CurrentRequest.get() instanceof HttpExchange exchange ? Futures.join(begin(exchange, name)) : null;
    }

    /** The future fails if the password may not be checked. */
    public static CompletableFuture<PasswordCheck> begin(HttpExchange exchange, @Nullable String name) {
        CompletableFuture<CallResult> decided =
                exchange.ahead == null ? completedFuture(CallResult.UNLIMITED) : exchange.ahead.decideBeforePassword();
        return decided.thenApply(result -> {
            if (!result.allowed()) {
                throw new RateLimitExceededException(result);
            }
            return new PasswordCheck(exchange, requireNonNullElse(name, ""));
        });
    }

    /** For a failed sign-in that is known only by its exception. */
    public static void noteFailure() {
        if (CurrentRequest.get() instanceof HttpExchange exchange && exchange.failedName == null) {
            exchange.failedName = "";
        }
    }

    /**
     * A filter of the application's tells no result, but one that has signed in the name from HTTP Basic has checked
     * it.
     */
    public static void noteUser(HttpExchange exchange) {
        if (exchange.charges.unsettledCount() > 0 && exchange.failedName == null) {
            refundSuccess(
                    exchange,
                    key -> key.alwaysNeeds(KeySource.BASIC)
                            && exchange.user() != null
                            && requireNonNullElse(BasicName.in(exchange), "").equalsIgnoreCase(exchange.user()));
        }
    }

    /** It is settled with the response, since an application may try the same name in a second directory. */
    public void failed() {
        exchange.failedName = exchange.failedName == null || name.equals(exchange.failedName) ? name : "";
    }

    public void succeeded() {
        if (exchange.failedName != null && (name.isEmpty() || !exchange.failedName.equals(name))) {
            return;
        }
        exchange.failedName = null;
        refundSuccess(exchange, key -> !namesSomeoneElse(key));
    }

    private static void refundSuccess(HttpExchange exchange, Predicate<KeyExpression> isEarnedBy) {
        List<PolicyResult> earned = exchange.charges.unsettled().stream()
                .flatMap(call -> Stream.of(call.policyResults))
                .filter(charge ->
                        charge.permitRequest.policy.definition.refundOn().contains(200))
                .filter(charge -> isEarnedBy.test(charge.permitRequest.policy.definition.key()))
                .toList();
        exchange.await(exchange.weir.engine.settlements.settleStatus(CallResult.partOf(earned), 200));
        if (exchange.ahead != null) {
            for (PolicyResult charge : earned) {
                exchange.ahead.reopen(charge.permitRequest.policy);
            }
        }
    }

    /** One's own password, sent by HTTP Basic, must not pay for a guess in the body at someone else's. */
    private boolean namesSomeoneElse(KeyExpression key) {
        try {
            return key.reads(KeySource.PARAM)
                    && name.equals(BasicName.in(exchange))
                    && key.terms()
                            .filter(term -> term.source() == KeySource.PARAM)
                            .flatMap(term -> exchange.params().values(term.name(), true).stream())
                            .noneMatch(name::equalsIgnoreCase);
        } catch (BadCallException e) {
            return true;
        }
    }
}
