package dev.weir.redis.internal;

import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.RateResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One all-or-nothing step for {@code decide.lua}. It is made on the thread that waits for it. */
final class Operation {
    /** With the codes of {@code decide.lua}. */
    enum Kind {
        SPEND(1),
        LOOK(2),
        SETTLE(3),
        BAN(4),
        RESET(5);

        final int code;

        Kind(int code) {
            this.code = code;
        }
    }

    /**
     * What the operation does to one caller under one policy.
     *
     * @param stem what its keys begin with
     * @param receipts for each quota, when settling
     */
    record Part(
            String stem, int flags, long cost, long banMicros, List<CompiledRate> rates, List<RateResult> receipts) {
        static final int PROVISIONAL = 1;
        static final int SHADOW = 2;
        static final int CLOSE = 1;
        static final int REFUND = 2;
    }

    final Kind kind;
    final List<Part> parts;
    final long deadlineNanos;
    final Waiter waiter;

    private @Nullable PermitRequest mergeable;

    Operation(Kind kind, List<Part> parts, long deadlineNanos) {
        this(kind, parts, deadlineNanos, deadlineNanos);
    }

    /** One that may go on after its caller has stopped waiting. */
    Operation(Kind kind, List<Part> parts, long deadlineNanos, long waitUntilNanos) {
        this.waiter = new Waiter(waitUntilNanos);
        this.kind = kind;
        this.parts = parts;
        this.deadlineNanos = deadlineNanos;
    }

    /** Lets this spend of one claim travel as part of a sum of equal ones. */
    Operation mergeableAs(PermitRequest permitRequest) {
        mergeable = permitRequest.policy.shadow || permitRequest.cost == 0 ? null : permitRequest;
        return this;
    }

    @Nullable
    PermitRequest mergeable() {
        return mergeable;
    }

    Operation alone() {
        mergeable = null;
        return this;
    }
}
