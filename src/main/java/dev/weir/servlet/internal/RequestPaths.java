package dev.weir.servlet.internal;

import dev.weir.config.internal.PathPattern;
import dev.weir.config.internal.Settings;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The path that a request is routed by. The container has decoded it, so no escape can disguise it. */
public final class RequestPaths {
    private static final Pattern PARAMETERS = Pattern.compile(";[^/]*");

    private RequestPaths() {}

    private static String dispatched(HttpServletRequest request) {
        String info = request.getPathInfo();
        return info == null ? request.getServletPath() : request.getServletPath() + info;
    }

    /** The segments of each path that the request may be routed as. A limit on any of them applies. */
    static List<List<String>> readings(HttpServletRequest request) {
        String path = dispatched(request);
        List<String> segments = PathPattern.segments(path);
        if (path.indexOf(';') >= 0) {
            // Either parameters that the container left in, or an escaped semicolon that is part of a name.
            return List.of(
                    segments, PathPattern.segments(PARAMETERS.matcher(path).replaceAll("")));
        }
        boolean welcomeFile = !segments.isEmpty()
                && !path.endsWith("/")
                && request.getPathInfo() == null
                && request.getRequestURI().endsWith("/");
        return welcomeFile ? List.of(segments, segments.subList(0, segments.size() - 1)) : List.of(segments);
    }

    /** What follows {@code admin.path} in a client's request for the operator's page; null for any other request. */
    public static @Nullable String withinAdmin(HttpServletRequest request, Settings.Fixed settings) {
        if (settings.adminRole() == null || request.getDispatcherType() != DispatcherType.REQUEST) {
            return null;
        }
        String path = dispatched(request);
        int length = settings.adminPath().length();
        boolean within =
                path.startsWith(settings.adminPath()) && (path.length() == length || path.charAt(length) == '/');
        return within ? path.substring(length) : null;
    }
}
