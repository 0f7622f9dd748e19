package dev.weir.config.internal;

/** Where in a request a policy's {@code paths} apply. */
public enum Stage {
    /** Before the application's servlet filters. */
    EARLY,
    /** After them, or where the application has declared Weir's filter. */
    FILTER,
    /** Inside Jakarta REST, after its filters. */
    REST
}
