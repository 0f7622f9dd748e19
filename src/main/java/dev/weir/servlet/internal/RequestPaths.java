package dev.weir.servlet.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.config.internal.Settings;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.path.RawPaths;
import dev.weir.internal.path.Routes;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The path that a request is routed by. The container has decoded it, so no escape can disguise it. */
public final class RequestPaths {

    /** The servlets' mappings, which the application has declared, so there are few. */
    private static final Map<String, PathPattern> MAPPINGS = new ConcurrentHashMap<>();

    private RequestPaths() {}

    private static String dispatched(HttpServletRequest request) {
        String info = request.getPathInfo();
        return info == null ? request.getServletPath() : request.getServletPath() + info;
    }

    /** The segments of each path that the request may be routed as. A limit on any of them applies. */
    static List<List<String>> readings(HttpServletRequest request) {
        String path = dispatched(request);
        List<String> segments = PathPattern.segments(path);
        String uri = request.getRequestURI();
        boolean isFormLogin = uri.endsWith(PathPattern.FORM_LOGIN);
        if (isFormLogin || uri.indexOf(';') >= 0 || uri.indexOf('%') >= 0 || uri.contains("/.")) {
            return Stream.of(
                            segments,
                            asRestReadsIt(uri, request.getServletContext().getContextPath()),
                            asSpringReadsIt(uri, request.getContextPath()),
                            isFormLogin ? List.of(PathPattern.FORM_LOGIN) : segments)
                    .distinct()
                    .toList();
        }
        boolean welcomeFile =
                !segments.isEmpty() && !path.endsWith("/") && request.getPathInfo() == null && uri.endsWith("/");
        return welcomeFile ? List.of(segments, segments.subList(0, segments.size() - 1)) : List.of(segments);
    }

    /**
     * Jakarta REST routes by the raw URI, a segment at a time. That can differ from the servlet's path: Payara cuts
     * that at its first semicolon, even an escaped one.
     */
    private static List<String> asRestReadsIt(String uri, String contextPath) {
        return RawPaths.segments(uri).stream()
                .skip(PathPattern.segments(contextPath).size())
                .toList();
    }

    /** Spring MVC routes the segments as they were sent, so two dots can be a variable's value. */
    private static List<String> asSpringReadsIt(String uri, String contextPath) {
        return RawPaths.segmentsAsSent(uri).stream()
                .skip(RawPaths.segmentsAsSent(contextPath).size())
                .toList();
    }

    /** The web framework's route, or else the mapping of the servlet. */
    static PathPattern routeOf(HttpServletRequest request, String method, List<String> path, Routes routes) {
        String servletPath = request.getPathInfo() == null ? "" : request.getServletPath();
        PathPattern route =
                routes.find(method, path, PathPattern.segments(servletPath).size());
        if (route != null) {
            return route;
        }
        String mapping = requireNonNullElse(request.getHttpServletMapping().getPattern(), "");
        return MAPPINGS.computeIfAbsent(
                mapping,
                pattern -> (pattern.length() > 1
                                ? DeclaredFilter.asPath(pattern).findFirst()
                                : Optional.<PathPattern>empty())
                        .orElseGet(() -> PathPattern.below("/")));
    }

    static boolean asksForUsage(HttpServletRequest request, Settings.Fixed settings) {
        String path = settings.usagePath();
        return path != null
                && request.getDispatcherType() == DispatcherType.REQUEST
                && dispatched(request).contains(path)
                && PathPattern.segments(dispatched(request)).equals(PathPattern.segments(path));
    }

    /** What follows {@code admin.path} in a client's request for the operator's page; null for any other request. */
    public static @Nullable String withinAdmin(HttpServletRequest request, Settings.Fixed settings) {
        if (settings.adminRole() == null || request.getDispatcherType() != DispatcherType.REQUEST) {
            return null;
        }
        return settings.withinAdmin(dispatched(request));
    }

    /** Whether Weir answers the request itself. */
    static boolean isOwnRoute(HttpServletRequest request, Settings.Fixed settings) {
        return withinAdmin(request, settings) != null || asksForUsage(request, settings);
    }
}
