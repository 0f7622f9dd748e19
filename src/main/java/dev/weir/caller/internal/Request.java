package dev.weir.caller.internal;

import dev.weir.caller.KeyResolver;
import java.security.Principal;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The request that a call is part of, as the adapters present it. Each default is the answer outside a request. */
public interface Request {
    Request NONE = new Request() {};

    /** The other end of the connection, in the container's words. */
    default @Nullable String peer() {
        return null;
    }

    /** Null unless a server or a framework has replaced the peer. Takes the name of the forwarded header. */
    default @Nullable Arrival arrival(String header) {
        return null;
    }

    default Collection<String> headerNames() {
        return List.of();
    }

    default List<String> headerLines(String name) {
        return List.of();
    }

    default @Nullable Principal principal() {
        return null;
    }

    default @Nullable String user() {
        Principal principal = principal();
        return principal == null ? null : principal.getName();
    }

    default boolean hasRole(String role) {
        return false;
    }

    /** The first value of each. */
    default Map<String, String> cookies() {
        return Map.of();
    }

    default Params params() {
        return (name, strict) -> List.of();
    }

    default Collection<String> attributeNames() {
        return List.of();
    }

    default @Nullable Object attribute(String name) {
        return null;
    }

    default @Nullable String claim(String name) {
        Principal user = principal();
        return user == null
                ? null
                : ClaimReader.ALL.stream()
                        .map(reader -> reader.read(user, name))
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null);
    }

    default @Nullable RequestTarget target() {
        return null;
    }

    /** What resolvers have answered for this request. */
    default Map<KeyResolver, Resolved> resolved() {
        return new HashMap<>();
    }

    /** This request as another thread may read it, also after the request has ended. */
    default Request carried() {
        return this;
    }
}
