package dev.weir.caller.internal;

/** A key source asked, on another thread, for a part of the request that could not be taken along. */
public final class LeftBehindException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    public LeftBehindException(String part) {
        super("needs " + part + ", which does not follow a request to another thread. Put the value in a request"
                + " attribute first, or take the key from an argument.");
    }
}
