package dev.weir;

import jakarta.ejb.ApplicationException;
import java.io.IOException;
import java.io.ObjectOutputStream;
import org.jspecify.annotations.Nullable;

/** A limited method was refused, and its body did not run. Left uncaught in a request, it becomes a 429. */
@ApplicationException(rollback = true)
public final class RateLimitExceededException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Decision decision;

    /** What a serialized exception has in place of the decision. */
    private @Nullable DecisionCopy copy;

    /**
     * Turns a refusal into an exception, without a stack trace, which a flood would make costly.
     *
     * @param decision the refusal
     */
    public RateLimitExceededException(Decision decision) {
        super(decision.message().orElse(null), null, true, false);
        this.decision = decision;
    }

    /** {@return the refusal; after serialization, a copy of what it says} */
    public Decision decision() {
        return decision != null || copy == null ? decision : copy;
    }

    /**
     * Writes a copy of the decision.
     *
     * @param out the stream
     * @throws IOException if it cannot be written
     */
    private void writeObject(ObjectOutputStream out) throws IOException {
        copy = copy != null || decision == null ? copy : DecisionCopy.of(decision);
        out.defaultWriteObject();
    }
}
