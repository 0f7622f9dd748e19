package dev.weir.redis.internal;

import dev.weir.internal.account.Counter;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.RateResult;
import dev.weir.internal.account.Receipt;
import dev.weir.internal.account.Settler;
import dev.weir.internal.account.SlotResult;
import dev.weir.internal.policy.Notices;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** Reads what {@code decide.lua} answered to a {@link Batch}, and completes its operations. */
final class ScriptReply {
    private static final byte NO_BAN_STATE = 0;
    private static final byte BAN_STARTED = 2;

    /** What one request's account held after the script. */
    private final class State {
        final PermitRequest asked;
        final boolean isCharged = bytes.get() == 1;
        final byte banState = bytes.get();
        final long banMicros = banFigure();
        final long openPermits = banFigure();
        final Receipt openReceipt = new Receipt(banFigure(), banFigure(), 0);
        final int slotsUsed;
        final RateResult[] rates;

        /** For each rate, the percent that was noticed before and the one that is now. */
        final byte[] noticed;

        State(Operation operation, PermitRequest asked) {
            this.asked = asked;
            this.slotsUsed = asked.takesSlot() ? (int) bytes.getDouble() : 0;
            this.rates = new RateResult[asked.rates.length];
            this.noticed = new byte[2 * rates.length];
            for (int i = 0; i < rates.length; i++) {
                int length = bytes.getChar();
                rates[i] = Counter.decode(asked.rates[i], bytes.slice(bytes.position(), length))
                        .read(now, asked.needed, isCharged);
                bytes.position(bytes.position() + length);
                bytes.get(noticed, 2 * i, operation.notices(asked, asked.rates[i]) ? 2 : 0);
            }
        }

        private long banFigure() {
            return banState == NO_BAN_STATE ? 0 : (long) bytes.getDouble();
        }

        /** The result for one of the calls that share this state, with so many of them before and after it. */
        PolicyResult resultFor(PermitRequest own, int earlier, int later) {
            int chargedLater = isCharged ? later : 0;
            RateResult[] then = chargedLater == 0 ? rates : new RateResult[rates.length];
            for (int i = 0; chargedLater > 0 && i < rates.length; i++) {
                then[i] = rates[i].before(chargedLater * asked.cost);
            }
            PolicyResult result = isCharged
                    ? PolicyResult.charged(own, then, openReceipt, settler)
                    : PolicyResult.uncharged(own, then, banMicros, banState == BAN_STARTED && earlier == 0)
                            .withOpenPermits(openPermits);
            for (int i = 0; i < then.length; i++) {
                if (noticed[2 * i] < noticed[2 * i + 1]) {
                    giveNotices(result, i, earlier == 0);
                }
            }
            return !asked.takesSlot()
                    ? result
                    : result.withSlots(
                            new SlotResult(slotsUsed - chargedLater, !isCharged && slotsUsed >= asked.slots, null));
        }

        /** Of merged calls, the one that crossed a share brings its notice. */
        private void giveNotices(PolicyResult result, int index, boolean isFirst) {
            RateResult rate = result.rateResults[index];
            for (int percent : asked.policy.notices.percents) {
                boolean crosses = Notices.reaches(rate.used(), percent, rate.rate())
                        && (isFirst || (isCharged && !Notices.reaches(rate.used() - asked.cost, percent, rate.rate())));
                if (percent > noticed[2 * index] && percent <= noticed[2 * index + 1] && crosses) {
                    result.giveNotice(percent);
                }
            }
        }
    }

    private final ByteBuffer bytes;
    private final long now;
    private final Settler settler;
    private final Consumer<PolicyResult> learner;

    /** {@code learner} is told the state that each group leaves. */
    ScriptReply(byte[] reply, Settler settler, Consumer<PolicyResult> learner) {
        this.bytes = ByteBuffer.wrap(reply);
        this.now = (long) bytes.getDouble();
        this.settler = settler;
        this.learner = learner;
    }

    /** Redis's time. */
    long now() {
        return now;
    }

    /** Whether the script found its batch too late, and did nothing. */
    boolean isEmpty() {
        return !bytes.hasRemaining();
    }

    /** Takes the batch's groups in their order. No caller waits for the learner. */
    void complete(List<List<Operation>> groups) {
        List<PolicyResult> latest = new ArrayList<>(groups.size());
        for (List<Operation> group : groups) {
            int admitted = bytes.getShort();
            PolicyResult[] lastAdmitted = completeAlike(group, 0, admitted);
            Collections.addAll(
                    latest, admitted == group.size() ? lastAdmitted : completeAlike(group, admitted, group.size()));
        }
        latest.forEach(learner);
    }

    /** Completes the operations of a group that share one state, and returns the results of the last. */
    private PolicyResult[] completeAlike(List<Operation> group, int from, int to) {
        Operation first = group.get(0);
        State[] states = new State[from == to ? 0 : first.requests.length];
        Arrays.setAll(states, i -> new State(first, first.requests[i]));
        PolicyResult[] results = {};
        for (int position = from; position < to; position++) {
            Operation operation = group.get(position);
            results = new PolicyResult[states.length];
            for (int i = 0; i < results.length; i++) {
                results[i] = states[i].resultFor(operation.requests[i], position - from, to - position - 1);
            }
            // A caller may put other results in its array.
            operation.results.complete(results.clone());
        }
        return results;
    }
}
