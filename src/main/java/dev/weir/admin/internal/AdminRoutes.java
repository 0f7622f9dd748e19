package dev.weir.admin.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.caller.internal.Params;
import dev.weir.http.internal.Answer;
import dev.weir.http.internal.AsyncExchange;
import dev.weir.http.internal.Rejection;
import dev.weir.http.internal.UsageRoute;
import dev.weir.internal.support.Json;
import dev.weir.internal.support.Resources;
import dev.weir.runtime.internal.Weir;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The routes under {@code admin.path}, for any web stack. They block. */
public final class AdminRoutes {
    /** A form on another site cannot send a header. */
    static final String CHANGE_HEADER = "X-Weir-Admin";

    /** The page makes up a secret, and sends it both in this cookie and in the header. */
    private static final String SECRET_COOKIE = "weir-admin";

    private static final Map<String, String> ASSET_TYPES = Stream.concat(
                    Stream.of(Map.entry("index.html", "text/html"), Map.entry("admin.css", "text/css")),
                    Stream.of(
                                    "admin",
                                    "api",
                                    "bans",
                                    "callers",
                                    "chart",
                                    "dom",
                                    "fleet",
                                    "overload",
                                    "override",
                                    "policies",
                                    "usage",
                                    "words")
                            .map(script -> Map.entry(script + ".js", "text/javascript")))
            .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
    private static final Map<String, String> SECURITY_HEADERS = Map.of(
            "Content-Security-Policy",
                    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'none'",
            "X-Frame-Options", "DENY",
            "X-Content-Type-Options", "nosniff",
            "Cache-Control", "no-store");

    /**
     * An operator's request. {@code isOpenToOtherSites} is whether the application's CORS filter has allowed its
     * origin.
     */
    record Asked(
            String method,
            String route,
            Command command,
            Function<String, @Nullable String> header,
            Function<String, @Nullable String> cookie,
            boolean isOpenToOtherSites) {}

    private AdminRoutes() {}

    /**
     * Answers a request for the operator's page or for {@code usage.path}, once the application has signed its user in.
     */
    public static Answer answer(AsyncExchange exchange) {
        String route = exchange.adminRoute;
        if (route == null) {
            return UsageRoute.answer(exchange, exchange.method);
        }
        String operator = exchange.user();
        if (operator == null
                || !exchange.hasRole(
                        requireNonNull(exchange.weir.settings.fixed().adminRole()))) {
            return turnAway(operator == null ? 401 : 403);
        }
        Params params = exchange.params();
        return answer(
                exchange.weir,
                new Asked(
                        exchange.method,
                        route,
                        new Command(
                                operator,
                                name -> params.values(name, false).stream()
                                        .findFirst()
                                        .orElse("")),
                        exchange::header,
                        exchange.cookies()::get,
                        exchange.responseHeader("Access-Control-Allow-Origin") != null));
    }

    static Answer answer(Weir weir, Asked asked) {
        Answer answer;
        try {
            answer = serve(weir, asked);
        } catch (IllegalArgumentException e) {
            answer = problem(400, String.valueOf(e.getMessage()));
        } catch (RateLimiterUnavailableException e) {
            answer = unavailable(asked.method);
        }
        // An application's CORS filter must not open these routes to other sites.
        return answer.with(SECURITY_HEADERS)
                .with(
                        asked.isOpenToOtherSites
                                ? Map.of("Access-Control-Allow-Origin", "https://none.invalid")
                                : Map.of());
    }

    public static Answer unavailable(String method) {
        return problem(
                503,
                method.equals("POST")
                        ? "The store does not answer, so this may or may not have taken effect. Look again when it is back."
                        : "The store does not answer, so this is not known now.");
    }

    static Answer turnAway(int status) {
        return problem(status, status == 401 ? "You are not signed in." : "You lack the operator's role.");
    }

    private static Answer serve(Weir weir, Asked asked) {
        AdminApi api = weir.service(AdminApi.class, AdminApi::new);
        String route = asked.route;
        Function<Command, Object> action = api.actions.get(route);
        Function<Command, Object> answer = action != null ? action : api.questions.get(route);
        List<String> methods = action == null ? List.of("GET", "HEAD") : List.of("POST");
        if (!methods.contains(asked.method)) {
            return problem(405, "This route takes " + methods.get(0) + ".")
                    .with(Map.of("Allow", String.join(", ", methods)));
        }
        if (action != null && !isFromOurOwnPage(asked)) {
            return problem(403, "A POST needs the header " + CHANGE_HEADER + ", and must not come from another site.");
        }
        if (answer != null) {
            return Answer.json(answer.apply(asked.command));
        }
        return switch (route) {
            case "/api/usage" -> new UsageExport(weir.engine, asked.command).answer();
            case "/metrics" ->
                Answer.of(
                        200,
                        PrometheusText.CONTENT_TYPE,
                        PrometheusText.of(weir).getBytes(UTF_8));
            case "" -> redirectTo(weir.settings.fixed().adminPath());
            default -> asset(route.equals("/") ? "index.html" : route.substring(1));
        };
    }

    /** Relative, because a proxy in front has another host, and perhaps another path. */
    private static Answer redirectTo(String path) {
        return new Answer(302, Map.of("Location", "." + path.substring(path.lastIndexOf('/')) + "/"), out -> {});
    }

    private static Answer asset(String name) {
        String type = ASSET_TYPES.get(name);
        return type == null
                ? problem(404, "There is no such route.")
                : Answer.of(200, type + ";charset=utf-8", Resources.read(AdminRoutes.class, name));
    }

    /**
     * The header alone would not do in an application whose CORS filter lets any site send any header. Over plain HTTP
     * a browser does not name the site, and behind a proxy the host is not the browser's. Then the secret tells, which
     * no other site can read.
     */
    private static boolean isFromOurOwnPage(Asked asked) {
        String site = asked.header.apply("Sec-Fetch-Site");
        String origin = asked.header.apply("Origin");
        String secret = asked.header.apply(CHANGE_HEADER);
        return secret != null
                && (site != null
                        ? site.equals("same-origin")
                        : origin == null
                                || origin.endsWith("://" + asked.header.apply("Host"))
                                || (!secret.isEmpty() && secret.equals(asked.cookie.apply(SECRET_COOKIE))));
    }

    private static Answer problem(int status, String detail) {
        return Answer.of(
                status,
                Rejection.PROBLEM_JSON,
                Json.write(Json.object("status", status, "detail", detail)).getBytes(UTF_8));
    }
}
