package dev.weir.rest.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.caller.internal.Request;
import dev.weir.internal.path.PathPattern;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Cookie;
import jakarta.ws.rs.core.PathSegment;
import jakarta.ws.rs.core.SecurityContext;
import jakarta.ws.rs.core.UriInfo;
import java.security.Principal;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request as Jakarta REST's filters have left it. */
record RestRequest(
        ContainerRequestContext context, @Nullable SecurityContext security) implements Request {
    @Override
    public Collection<String> headerNames() {
        return context.getHeaders().keySet();
    }

    @Override
    public List<String> headerLines(String name) {
        return requireNonNullElse(context.getHeaders().get(name), List.of());
    }

    @Override
    public @Nullable Principal principal() {
        return security == null ? null : security.getUserPrincipal();
    }

    @Override
    public boolean hasRole(String role) {
        return security != null && security.isUserInRole(role);
    }

    @Override
    public Map<String, String> cookies() {
        Map<String, String> values = new HashMap<>();
        for (Cookie cookie : context.getCookies().values()) {
            values.put(cookie.getName(), requireNonNullElse(cookie.getValue(), ""));
        }
        return values;
    }

    /**
     * The segments of the path that was matched, which a filter may have changed. They begin with the context path's.
     */
    List<String> matchedPath() {
        UriInfo uri = context.getUriInfo();
        return Stream.concat(
                        PathPattern.segments(uri.getBaseUri().getPath().replaceAll(";[^/]*", "")).stream(),
                        uri.getPathSegments().stream().map(PathSegment::getPath).filter(segment -> !segment.isEmpty()))
                .toList();
    }
}
