package dev.weir.caller.internal;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The request that a call is part of, as the adapters present it. Each default is the answer outside a request. */
public interface Request {
    Request NONE = new Request() {};

    /** The other end of the connection, in the container's words. */
    default @Nullable String peer() {
        return null;
    }

    default List<String> headerLines(String name) {
        return List.of();
    }

    default @Nullable String user() {
        return null;
    }

    default boolean hasRole(String role) {
        return false;
    }

    default @Nullable String cookie(String name) {
        return null;
    }

    /** Throws {@link BadCallException} if the parameter has conflicting values. */
    default @Nullable String param(String name) {
        return null;
    }

    default @Nullable Object attribute(String name) {
        return null;
    }

    default @Nullable String claim(String name) {
        return null;
    }
}
