package dev.weir;

import jakarta.ejb.ApplicationException;

/** A limited method was refused, and its body did not run. Left uncaught in a request, it becomes a 429. */
@ApplicationException
public final class RateLimitExceededException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Decision decision;

    /**
     * Turns a refusal into an exception, without a stack trace, which a flood would make costly.
     *
     * @param decision the refusal
     */
    public RateLimitExceededException(Decision decision) {
        super(decision.message().orElse(null), null, true, false);
        this.decision = decision;
    }

    /** {@return the refusal; it is not kept when the exception is serialized} */
    public Decision decision() {
        return decision;
    }
}
