package dev.weir.caller.internal;

import jakarta.ejb.ApplicationException;

/** A call whose key or cost cannot be told, through the caller's own fault. Its message is sent to the caller. */
@ApplicationException(rollback = true)
public final class BadCallException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    public final int status;

    public BadCallException(int status, String message) {
        super(message);
        this.status = status;
    }
}
