package dev.weir.redis.internal;

import dev.weir.Algorithm;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import dev.weir.internal.store.RateResult;
import java.nio.ByteBuffer;

/**
 * One operation's part of what {@code decide.lua} answered. The caller reads it on its own thread.
 *
 * @param chargedAfter the permits of later claims that were merged with this one, which the figures include
 */
record ScriptReply(ByteBuffer bytes, long chargedAfter) {
    private static final int CLAIM_BYTES = 9;
    private static final int COUNTER_BYTES = 56;
    private static final byte CHARGED = 1;
    private static final byte BAN_BEGAN = 2;

    static int length(Operation operation) {
        int length = 0;
        if (operation.kind == Operation.Kind.SPEND || operation.kind == Operation.Kind.LOOK) {
            for (Operation.Part part : operation.parts) {
                length += CLAIM_BYTES + COUNTER_BYTES * part.rates().size();
            }
        }
        return length;
    }

    /** Whether the claim whose reply ends here was charged. */
    static boolean wasCharged(ByteBuffer batchReply, int end) {
        return batchReply.get(end - 1) == CHARGED;
    }

    PolicyResult next(PermitRequest permitRequest, Backend store) {
        RateResult[] rateResults = new RateResult[permitRequest.rates.length];
        for (int i = 0; i < rateResults.length; i++) {
            CompiledRate rate = permitRequest.rates[i];
            long used = number() - chargedAfter;
            long retry = number();
            rateResults[i] = new RateResult(
                    rate,
                    used,
                    rate.neverFits(permitRequest.cost) ? RateResult.NEVER : retry,
                    number(),
                    number(),
                    number(),
                    number() - (rate.algorithm == Algorithm.TOKEN_BUCKET ? chargedAfter : 0),
                    number());
        }
        long banLeft = number();
        byte event = bytes.get();
        return new PolicyResult(
                permitRequest, rateResults, banLeft, event == BAN_BEGAN, event == CHARGED ? store : null);
    }

    private long number() {
        return (long) bytes.getDouble();
    }
}
