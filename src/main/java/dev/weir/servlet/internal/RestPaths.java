package dev.weir.servlet.internal;

import dev.weir.caller.internal.Rule;
import dev.weir.config.internal.Settings;
import dev.weir.config.internal.Stage;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.Warnings;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

/** Notices a path of the {@code rest} stage that a servlet or a static file serves, where that stage never runs. */
final class RestPaths {
    private RestPaths() {}

    /** Call it when the request has been answered. */
    static void warnIfServedOutside(
            ServletExchange exchange, HttpServletRequest request, HttpServletResponse response) {
        if (!exchange.active.hasPaths(Stage.REST) || exchange.reachedRest()) {
            return;
        }
        // A refusal, a redirect or a preflight that the application's filters answered was not served.
        boolean served = response.getStatus() < 300 && !request.getMethod().equals("OPTIONS");
        Settings.Fixed fixed = exchange.weir.settings.fixed();
        if (served && !RequestPaths.asksForUsage(request, fixed) && RequestPaths.withinAdmin(request, fixed) == null) {
            Warnings warnings = exchange.weir.engine.warnings();
            for (Rule rule : exchange.rulesAhead(Stage.REST, request)) {
                warnings.add(
                        rule.policy.id + " not rest",
                        () -> "policy " + Text.quote(rule.policy.name())
                                + " has stage=rest, and does not limit " + Text.quote(request.getRequestURI())
                                + ", which is served without Jakarta REST. Narrow its paths, or leave its stage at filter.");
            }
        }
    }
}
