package dev.weir.internal.overload;

import org.jspecify.annotations.Nullable;

/**
 * What a request's latency counts for.
 *
 * @param declared the route as the application declares it, such as {@code GET /orders/{id}}
 * @param path if that takes every path below it, the shape of this one, which may become a route of its own
 */
public record RouteName(String declared, @Nullable String path) {}
