package dev.weir.internal.overload;

/** Which requests are shed before which. */
public enum Rank {
    FIRST,
    NORMAL,
    LAST
}
