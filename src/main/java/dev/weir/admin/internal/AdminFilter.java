package dev.weir.admin.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.http.internal.Rejection;
import dev.weir.internal.support.Json;
import dev.weir.internal.support.Resources;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.Weir;
import dev.weir.servlet.internal.RequestPaths;
import dev.weir.servlet.internal.WebStart;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Serves everything under {@code admin.path}, if {@code admin.role} is set. Any other request passes untouched. */
public final class AdminFilter implements Filter, ServletContainerInitializer {
    private static final String JSON = "application/json";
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

    private volatile @Nullable Weir running;

    /** The name and value of a header that the application demands of each POST; or null. */
    private final Function<HttpServletRequest, @Nullable String> demandedHeader;

    public AdminFilter() {
        this.demandedHeader = request -> null;
    }

    public AdminFilter(Weir weir, Function<HttpServletRequest, @Nullable String> demandedHeader) {
        this.running = weir;
        this.demandedHeader = demandedHeader;
    }

    @Override
    public void init(FilterConfig config) {
        running = requireNonNullElseGet(running, Application::weir);
    }

    @Override
    public void onStartup(@Nullable Set<Class<?>> classes, ServletContext context) {
        if (!Application.HAS_SPRING_STARTER) {
            WebStart.register(context, "dev.weir.admin", this, EnumSet.of(DispatcherType.REQUEST));
        }
    }

    @Override
    public void doFilter(ServletRequest anyRequest, ServletResponse anyResponse, FilterChain chain)
            throws IOException, ServletException {
        Weir weir = requireNonNull(running);
        String route = anyRequest instanceof HttpServletRequest http
                ? RequestPaths.withinAdmin(http, weir.settings.fixed())
                : null;
        if (route == null) {
            chain.doFilter(anyRequest, anyResponse);
            return;
        }
        HttpServletRequest request = (HttpServletRequest) anyRequest;
        HttpServletResponse response = (HttpServletResponse) anyResponse;
        // Before the container may read a parameter to sign the caller in.
        request.setCharacterEncoding(UTF_8.name());
        String role = requireNonNull(weir.settings.fixed().adminRole());
        int status = AdminAccess.statusFor(request, response, role, route.startsWith("/api/"));
        if (status != HttpServletResponse.SC_OK) {
            turnAway(route, status, response);
            return;
        }
        SECURITY_HEADERS.forEach(response::setHeader);
        Optional.ofNullable(demandedHeader.apply(request))
                .ifPresent(header -> response.setHeader("X-Weir-Send", header));
        // An application's CORS filter must not open these routes to other sites.
        if (response.containsHeader("Access-Control-Allow-Origin")) {
            response.setHeader("Access-Control-Allow-Origin", "https://none.invalid");
        }
        try {
            serve(weir, route, request, response);
        } catch (IllegalArgumentException e) {
            fail(response, 400, String.valueOf(e.getMessage()));
        } catch (RateLimiterUnavailableException e) {
            fail(
                    response,
                    503,
                    request.getMethod().equals("POST")
                            ? "The store does not answer, so this may or may not have taken effect. Look again when it is back."
                            : "The store does not answer, so this is not known now.");
        }
    }

    private static void turnAway(String route, int status, HttpServletResponse response) throws IOException {
        if (status == AdminAccess.ANSWERED) {
            return;
        }
        if (route.startsWith("/api/")) {
            fail(
                    response,
                    status,
                    status == HttpServletResponse.SC_UNAUTHORIZED
                            ? "You are not signed in."
                            : "You lack the operator's role.");
        } else {
            response.sendError(status);
        }
    }

    private static void serve(Weir weir, String route, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        AdminApi api = weir.service(AdminApi.class, AdminApi::new);
        Command command = new Command(
                requireNonNull(request.getUserPrincipal()).getName(),
                name -> requireNonNullElse(request.getParameter(name), ""));
        Function<Command, Object> action = api.actions.get(route);
        Function<Command, Object> answer = action != null ? action : api.questions.get(route);
        List<String> methods = action == null ? List.of("GET", "HEAD") : List.of("POST");
        String asset = route.equals("/") ? "index.html" : route.replaceFirst("^/", "");
        if (!methods.contains(request.getMethod())) {
            response.setHeader("Allow", String.join(", ", methods));
            fail(response, 405, "This route takes " + methods.get(0) + ".");
        } else if (action != null && !AdminAccess.isFromOurOwnPage(request)) {
            fail(
                    response,
                    403,
                    "A POST needs the header " + AdminAccess.CHANGE_HEADER + ", and must not come from another site.");
        } else if (answer != null) {
            send(response, JSON, Json.write(answer.apply(command)).getBytes(UTF_8));
        } else if (route.equals("/api/usage")) {
            new UsageExport(weir.engine, command).send(response);
        } else if (route.equals("/metrics")) {
            send(
                    response,
                    PrometheusText.CONTENT_TYPE,
                    PrometheusText.of(weir.engine).getBytes(UTF_8));
        } else if (route.isEmpty()) {
            // Relative, because a proxy in front has another host, and perhaps another path.
            String path = weir.settings.fixed().adminPath();
            response.setStatus(HttpServletResponse.SC_FOUND);
            response.setHeader("Location", "." + path.substring(path.lastIndexOf('/')) + "/");
        } else if (ASSET_TYPES.containsKey(asset)) {
            send(response, ASSET_TYPES.get(asset) + ";charset=utf-8", Resources.read(AdminFilter.class, asset));
        } else {
            fail(response, 404, "There is no such route.");
        }
    }

    private static void fail(HttpServletResponse response, int status, String detail) throws IOException {
        response.setStatus(status);
        send(
                response,
                Rejection.PROBLEM_JSON,
                Json.write(Json.object("status", status, "detail", detail)).getBytes(UTF_8));
    }

    private static void send(HttpServletResponse response, String contentType, byte[] body) throws IOException {
        response.setContentType(contentType);
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }
}
