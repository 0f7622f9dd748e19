package dev.weir.runtime.internal;

/** A part from a later package that starts and stops with the engine. Found by {@code ServiceLoader}. */
public interface Addon {
    /** Returns what stops it. */
    Runnable start(Weir weir);
}
