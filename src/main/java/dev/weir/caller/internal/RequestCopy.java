package dev.weir.caller.internal;

import dev.weir.internal.key.KeySource;
import dev.weir.internal.key.KeyTerm;
import dev.weir.internal.support.Text;
import java.security.Principal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What policies may read of a request, copied on the request's own thread. A container's request is not safe on another
 * thread, and once it has ended it may be reused for someone else.
 */
public class RequestCopy implements Request {
    /**
     * What to copy.
     *
     * @param everything whether a {@code KeyResolver} is among the readers, which may ask for anything
     */
    public record Wanted(
            Set<KeyTerm> terms, Set<String> roles, String forwardedHeader, boolean target, boolean everything) {
        Stream<String> names(KeySource source) {
            return terms.stream().filter(term -> term.source() == source).map(KeyTerm::name);
        }

        public boolean reads(KeySource source) {
            return everything || names(source).findAny().isPresent();
        }
    }

    private final @Nullable String peer;
    private final @Nullable Arrival arrival;
    private final @Nullable Principal principal;
    private final @Nullable String user;
    private final Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, @Nullable Object> attributes = new HashMap<>();
    private final Map<String, Boolean> roles = new HashMap<>();
    private final Map<String, String> cookies;
    private final @Nullable RequestTarget target;

    public RequestCopy(Request from, Wanted wanted) {
        peer = from.peer();
        arrival = from.arrival(wanted.forwardedHeader);
        principal = from.principal();
        user = from.user();
        cookies = wanted.reads(KeySource.COOKIE) ? from.cookies() : Map.of();
        // Asked for by name too, because a wrapper that adds a value seldom lists it.
        Consumer<String> copyHeader = name -> headers.put(name, List.copyOf(from.headerLines(name)));
        Consumer<String> copyAttribute = name -> attributes.put(name, from.attribute(name));
        target = wanted.target ? from.target() : null;
        copyHeader.accept(wanted.forwardedHeader);
        wanted.names(KeySource.BASIC).forEach(unnamed -> copyHeader.accept(BasicName.HEADER));
        wanted.names(KeySource.HEADER).forEach(copyHeader);
        wanted.names(KeySource.ATTRIBUTE).forEach(copyAttribute);
        if (wanted.everything) {
            from.headerNames().forEach(copyHeader);
            from.attributeNames().forEach(copyAttribute);
        }
        if (user != null) {
            Stream.concat(wanted.roles.stream(), wanted.names(KeySource.ROLE))
                    .forEach(role -> roles.put(role, from.hasRole(role)));
        }
    }

    @Override
    public @Nullable String peer() {
        return peer;
    }

    @Override
    public List<String> headerLines(String name) {
        return headers.getOrDefault(name, List.of());
    }

    @Override
    public @Nullable Principal principal() {
        return principal;
    }

    @Override
    public @Nullable String user() {
        return user;
    }

    /** A container tells whether a user has a role, and not which roles a user has. */
    @Override
    public boolean hasRole(String role) {
        if (user != null && !roles.containsKey(role)) {
            throw new LeftBehindException("the role " + Text.quote(role));
        }
        return roles.getOrDefault(role, false);
    }

    @Override
    public Map<String, String> cookies() {
        return cookies;
    }

    @Override
    public @Nullable Object attribute(String name) {
        return attributes.get(name);
    }

    @Override
    public @Nullable RequestTarget target() {
        return target;
    }

    @Override
    public @Nullable Arrival arrival(String header) {
        return arrival;
    }
}
