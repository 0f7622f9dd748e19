package dev.weir.servlet.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.Decision;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.caller.internal.Call;
import dev.weir.config.internal.PolicySettings;
import dev.weir.http.internal.Rejection;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Json;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Answers {@code usage.path} with the requester's own limits, and spends none of them. */
final class UsageRoute {
    private UsageRoute() {}

    static void serve(ServletExchange exchange, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        response.setHeader("Cache-Control", "private, no-store");
        response.setHeader("X-Content-Type-Options", "nosniff");
        if (!List.of("GET", "HEAD").contains(request.getMethod())) {
            response.setHeader("Allow", "GET, HEAD");
            exchange.reject(new Rejection(405, "Method Not Allowed", "This route takes GET.", null), request, response);
            return;
        }
        try {
            byte[] body =
                    Json.write(Json.object("policies", policiesOf(exchange))).getBytes(UTF_8);
            response.setContentType("application/json");
            response.getOutputStream().write(body);
        } catch (RateLimiterUnavailableException e) {
            exchange.reject(
                    new Rejection(
                            503,
                            "Service Unavailable",
                            "Your usage is not known, because the store of usage does not answer. Try again shortly.",
                            null),
                    request,
                    response);
        }
    }

    private static List<Object> policiesOf(ServletExchange exchange) {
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
