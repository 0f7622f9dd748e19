package dev.weir.admin.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.Weir;
import dev.weir.servlet.internal.Answers;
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
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Serves everything under {@code admin.path}, if {@code admin.role} is set. Any other request passes untouched. */
public final class AdminFilter implements Filter, ServletContainerInitializer {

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
        if (!Application.IS_RUN_BY_ADDON) {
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

        Optional.ofNullable(demandedHeader.apply(request))
                .ifPresent(header -> response.setHeader("X-Weir-Send", header));
        AdminRoutes.Asked asked = new AdminRoutes.Asked(
                request.getMethod(),
                route,
                new Command(
                        requireNonNull(request.getUserPrincipal()).getName(),
                        name -> requireNonNullElse(request.getParameter(name), "")),
                request::getHeader,
                name -> Stream.ofNullable(request.getCookies())
                        .flatMap(Stream::of)
                        .filter(cookie -> cookie.getName().equals(name))
                        .map(Cookie::getValue)
                        .findFirst()
                        .orElse(null),
                response.containsHeader("Access-Control-Allow-Origin"));
        try {
            Answers.send(AdminRoutes.answer(weir, asked), response);
        } catch (RateLimiterUnavailableException beforeFirstByte) {
            response.setHeader("Content-Disposition", "inline");
            Answers.send(AdminRoutes.unavailable(request.getMethod()), response);
        }
    }

    private static void turnAway(String route, int status, HttpServletResponse response) throws IOException {
        if (status == AdminAccess.ANSWERED) {
            return;
        }
        if (route.startsWith("/api/")) {
            Answers.send(AdminRoutes.turnAway(status), response);
        } else {
            response.sendError(status);
        }
    }
}
