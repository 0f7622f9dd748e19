package dev.weir.http.internal;

import dev.weir.Decision;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.caller.internal.Call;
import dev.weir.config.internal.PolicySettings;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Answers {@code usage.path} with the requester's own limits, and spends none of them. */
public final class UsageRoute {
    private UsageRoute() {}

    /** It blocks. */
    public static Answer answer(HttpExchange exchange, String method) {
        return find(exchange, method)
                .with(Map.of("Cache-Control", "private, no-store", "X-Content-Type-Options", "nosniff"));
    }

    private static Answer find(HttpExchange exchange, String method) {
        if (!List.of("GET", "HEAD").contains(method)) {
            return Answer.problem(new Rejection(405, "Method Not Allowed", "This route takes GET.", null))
                    .with(Map.of("Allow", "GET, HEAD"));
        }
        try {
            return Answer.json(Json.object("policies", policiesOf(exchange)));
        } catch (RateLimiterUnavailableException e) {
            return Answer.problem(new Rejection(
                    503,
                    "Service Unavailable",
                    "Your usage is not known, because the store of usage does not answer. Try again shortly.",
                    null));
        }
    }

    private static List<Object> policiesOf(HttpExchange exchange) {
        Call call = new Call(exchange, null, exchange.active.addresses);
        List<Object> policies = new ArrayList<>();
        for (PolicySettings settings : exchange.active.settings.policies()) {
            String id = settings.definition().id();
            boolean isHidden = exchange.active.onlyPaces(settings) && !exchange.weir.settings.isRequired(id);
            PermitRequest own = isHidden ? null : exchange.active.rule(id).ownRequest(call);
            if (own != null) {
                CallResult look = exchange.weir.engine.peek(own);
                if (look.degraded()) {
                    throw new RateLimiterUnavailableException("This node knows only a part of the usage.", null);
                }
                policies.add(Json.object(
                        "name",
                        settings.definition().label(),
                        "limits",
                        look.limits().stream().map(UsageRoute::view).toList()));
            }
        }
        return policies;
    }

    private static Object view(Decision.Limit limit) {
        return Json.object(
                "rate",
                limit.rate(),
                "limit",
                limit.rate().burst().orElse(limit.rate().permits()),
                "used",
                limit.used(),
                "remaining",
                limit.remaining(),
                "resetAfterSeconds",
                Durations.secondsUp(limit.resetAfter()));
    }
}
