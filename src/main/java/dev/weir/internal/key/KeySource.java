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
    /** The user name that a request tries by HTTP Basic. */
    BASIC,
    /** A variable of the policy's path. */
    PATH,
    ROUTE,
    /** The host that an outgoing request goes to. */
    HOST,
    /** One of the policy's plans, if the caller has it as a role. */
    ROLE,
    /** A {@code KeyResolver}, or the plain text given to a policy without a key expression. */
    RESOLVER;

    /** Whether the source is followed by a colon and a name. */
    boolean takesName() {
        return (isSecret() && this != BASIC) || this == ATTRIBUTE || this == CLAIM || this == PATH;
    }

    /** Whether values may be credentials, and so are stored as digests. */
    boolean isSecret() {
        return isChosenByClient() || this == ARG;
    }

    public boolean isChosenByClient() {
        return this == HEADER || this == COOKIE || this == PARAM || this == BASIC;
    }

    /** Whether the request has it as it arrives, before anyone has signed in. */
    public boolean isKnownBeforeSignIn() {
        return isChosenByClient() || this == GLOBAL || this == IP || this == PATH || this == ROUTE;
    }
}
