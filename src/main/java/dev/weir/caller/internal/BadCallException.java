package dev.weir.caller.internal;

import jakarta.ejb.ApplicationException;

/**
 * A call that may not go ahead whatever its usage, as when its key or cost cannot be told, or it is shed. Its message
 * is sent to the caller.
 */
@ApplicationException(rollback = true)
public final class BadCallException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    public final int status;

    public BadCallException(int status, String message) {
        super(message);
        this.status = status;
    }

    /** A flood would make a stack trace costly. */
    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
