package dev.weir;

import jakarta.ejb.ApplicationException;
import org.jspecify.annotations.Nullable;

/** Redis did not answer, and the call cannot go on without it. Left uncaught in a request, it becomes a 503. */
@ApplicationException(rollback = true)
public final class RateLimiterUnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /**
     * Makes the exception, without a stack trace, which an outage would make costly.
     *
     * @param message what could not be done
     * @param cause why, if known
     */
    public RateLimiterUnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause, true, false);
    }
}
