package dev.weir.http.internal;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.caller.internal.BadCallException;
import dev.weir.caller.internal.Call;
import dev.weir.caller.internal.OverloadRule;
import dev.weir.caller.internal.RequestTarget;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.overload.Rank;
import dev.weir.internal.overload.RouteName;
import dev.weir.internal.overload.Shedder;
import dev.weir.internal.support.Durations;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One request's part in keeping the node from overload. */
public final class Shedding {
    private static final int MOST_ROUTES_LOGGED = 10;
    private static final Pattern STREAM = Pattern.compile(
            "(?i)text/event-stream.*|application/(?:x-ndjson|jsonl|json-seq|stream\\+json|grpc).*|multipart/x-mixed-replace.*");

    private final HttpExchange exchange;
    private volatile Shedder.@Nullable Ticket ticket;
    private boolean hasAsked;

    Shedding(HttpExchange exchange) {
        this.exchange = exchange;
    }

    /** Call it once the user is known, and before any store is asked. It fails if the request is shed. */
    public CompletableFuture<?> admit() {
        OverloadRule rule = exchange.active.overload;
        RequestTarget target = rule == null || hasAsked ? null : exchange.target();
        RouteName route = rule == null || target == null ? null : rule.routeOf(target);
        hasAsked = true;
        if (rule == null || route == null) {
            return completedFuture(true);
        }
        boolean needsCaller = exchange.weir.shedder.wantsCallers();
        return exchange.offloadIf(needsCaller && rule.runsResolver, () -> takeTicket(rule, route, needsCaller))
                .thenCompose(this::holdBack);
    }

    private long takeTicket(OverloadRule rule, RouteName route, boolean needsCaller) {
        Call call = needsCaller ? new Call(exchange, null, exchange.active.addresses) : null;
        Shedder.Ticket taken = exchange.weir.shedder.admit(
                route,
                call == null ? Rank.NORMAL : rule.rankOf(call),
                call == null ? CallerId.GLOBAL : rule.callerOf(call));
        if (taken == null) {
            exchange.weir.overloadLog.warn(() -> "this node is overloaded, and "
                    + (rule.settings.isShadow() ? "would shed" : "sheds") + " requests to "
                    + String.join(
                            ", ",
                            exchange.weir.shedder.tightRoutes().stream()
                                    .limit(MOST_ROUTES_LOGGED)
                                    .toList()));
        }
        if (taken == null && !rule.settings.isShadow()) {
            Optional.ofNullable(exchange.ahead).ifPresent(charged -> charged.stageDecided(false));
            throw new BadCallException(503, "The service is overloaded. Try again shortly.");
        }
        ticket = taken;
        if (exchange.charges.hasEnded()) {
            leave(CallResult.UNKNOWN_STATUS, true);
        }
        return taken == null || rule.settings.isShadow() ? 0 : taken.holdMicros;
    }

    private CompletableFuture<Boolean> holdBack(long micros) {
        if (micros == 0) {
            return completedFuture(true);
        }
        Runnable resume = pause();
        return exchange.delay(Durations.ofMicros(micros)).thenApply(over -> {
            resume.run();
            return true;
        });
    }

    Runnable pause() {
        Shedder.Ticket held = ticket;
        return held == null ? () -> {} : held.pause();
    }

    public boolean isInProgress() {
        return ticket != null;
    }

    /** Call it when the response is complete, or sooner if its headers have gone out. */
    public void leave(int status, boolean isStream) {
        Shedder.Ticket held = ticket;
        if (held != null) {
            ticket = null;
            held.leave(
                    status,
                    isStream
                            || STREAM.matcher(requireNonNullElse(exchange.responseHeader("Content-Type"), ""))
                                    .matches());
        }
    }
}
