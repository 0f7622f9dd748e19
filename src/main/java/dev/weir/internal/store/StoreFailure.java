package dev.weir.internal.store;

import dev.weir.internal.support.Futures;

/** A remote store gave no usable answer. It has no cause attached, because a client's messages quote whole commands. */
public final class StoreFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** What a failure says of the store. */
    public enum Kind {
        /** The server is silent or gone, or can serve nobody. */
        OUTAGE,
        /** The connection is set up wrongly, and waiting will not cure that. */
        SET_UP,
        /** The server is well, and only this call has no answer. */
        ONE_CALL,
        /** The keys are on their way to another server. Nothing ran, and the call may go again. */
        MOVING
    }

    public final Kind kind;

    /** Whether the store may have done the work all the same, so that doing it again could charge twice. */
    public final boolean mayHaveRun;

    public StoreFailure(Kind kind, String message, boolean mayHaveRun) {
        super(message, null, false, false);
        this.kind = kind;
        this.mayHaveRun = mayHaveRun;
    }

    /** A stage's failure. Any other is a fault on this node, such as a full heap, which must not fail a call either. */
    static StoreFailure of(Throwable failure) {
        Throwable cause = Futures.unwrap(failure);
        return cause instanceof StoreFailure known ? known : new StoreFailure(Kind.ONE_CALL, cause.toString(), true);
    }

    /** The same failure, for a call that was never sent. */
    public StoreFailure unsent() {
        return new StoreFailure(kind, String.valueOf(getMessage()), false);
    }
}
