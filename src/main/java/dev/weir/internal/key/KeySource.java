package dev.weir.internal.key;

/** Where a part of a key comes from. */
public enum KeySource {
    GLOBAL,
    IP,
    USER,
    HEADER,
    COOKIE,
    PARAM,
    ARG,
    ATTRIBUTE,
    CLAIM,
    /** A {@code KeyResolver}, or the plain text given to a policy without a key expression. */
    RESOLVER;

    /** Whether the source is followed by a colon and a name. */
    boolean takesName() {
        return isSecret() || this == ATTRIBUTE || this == CLAIM;
    }

    /** Whether values may be credentials, and so are stored as digests. */
    boolean isSecret() {
        return isChosenByClient() || this == ARG;
    }

    public boolean isChosenByClient() {
        return this == HEADER || this == COOKIE || this == PARAM;
    }
}
