package dev.weir.redis.internal;

import dev.weir.Algorithm;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.policy.Notices;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import dev.weir.internal.store.RateResult;
import dev.weir.internal.store.Receipt;
import dev.weir.internal.store.Settler;
import dev.weir.internal.store.SlotResult;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Reads what {@code decide.lua} answered to a {@link Batch}, and completes its operations. */
final class ScriptReply {
    private static final byte BAN_STARTED = 1;
    private static final byte BEHIND_OPEN_CHARGES = 2;

    private final ByteBuffer bytes;
    private final Settler settler;
    private final Consumer<PolicyResult> learner;

    /** {@code bytes} stands after Redis's time. {@code learner} is told the state that each group leaves. */
    ScriptReply(ByteBuffer bytes, Settler settler, Consumer<PolicyResult> learner) {
        this.learner = learner;
        this.bytes = bytes;
        this.settler = settler;
    }

    /** Takes the batch's groups in their order. */
    void complete(List<Operation> group) {
        int admitted = bytes.getShort();
        int start = bytes.position();
        for (int i = 0; i < group.size(); i++) {
            // All the admitted share one state and all the others the next, so each but the first reads it again.
            start = i == admitted ? bytes.position() : start;
            bytes.position(start);
            Operation operation = group.get(i);
            PolicyResult[] results = new PolicyResult[operation.parts.size()];
            for (int part = 0; part < results.length; part++) {
                results[part] = read(operation.parts.get(part), i, admitted);
            }
            if (i == group.size() - 1) {
                Arrays.asList(results).forEach(learner);
            }
            operation.results.complete(results);
        }
    }

    /** One request's result, for the call at this position of a group. */
    private PolicyResult read(Operation.Part part, int position, int admitted) {
        PermitRequest asked = part.asked();
        byte verdict = bytes.get();
        boolean banStarted = verdict == BAN_STARTED && position == admitted;
        long banMicros = number();
        Receipt openReceipt = new Receipt(number(), number(), 0);
        int admittedLater = Math.max(0, admitted - 1 - position);
        long chargedLater = admittedLater * asked.cost;
        boolean fits = banMicros == 0;
        RateResult[] results = new RateResult[asked.rates.length];
        for (int i = 0; i < results.length; i++) {
            results[i] = read(asked.rates[i], asked.cost, chargedLater);
            fits &= results[i].retryMicros() == 0;
        }
        SlotResult slots = !part.has(Operation.SLOTS)
                ? null
                : new SlotResult((int) number() - admittedLater, bytes.get() == 1, null);
        PolicyResult result = position < admitted && fits && (slots == null || !slots.violated())
                ? PolicyResult.charged(asked, results, openReceipt, settler)
                : PolicyResult.uncharged(asked, results, banMicros, banStarted);
        if (verdict == BEHIND_OPEN_CHARGES) {
            result = result.behindOpenCharges();
        }
        if (part.has(Operation.NOTICES)) {
            readNotices(result, position, admitted);
        }
        return slots == null ? result : result.withSlots(slots);
    }

    /** Of merged calls, the one that crossed a share brings its notice. */
    private void readNotices(PolicyResult result, int position, int admitted) {
        PermitRequest asked = result.permitRequest;
        for (RateResult rate : result.rateResults) {
            int before = bytes.get();
            int after = bytes.get();
            for (int percent : asked.policy.notices.percents) {
                boolean crosses = Notices.reaches(rate.used(), percent, rate.rate())
                        && (position == 0
                                || (position < admitted
                                        && !Notices.reaches(rate.used() - asked.cost, percent, rate.rate())));
                if (percent > before && percent <= after && crosses) {
                    result.giveNotice(percent);
                }
            }
        }
    }

    private RateResult read(CompiledRate rate, long cost, long chargedLater) {
        long used = number() - chargedLater;
        long retry = number();
        long more = number();
        long reset = number();
        long generation = number();
        long mark = number() - (rate.algorithm == Algorithm.TOKEN_BUCKET ? chargedLater : 0);
        Receipt receipt = new Receipt(generation, mark, number());
        return new RateResult(rate, used, rate.neverFits(cost) ? RateResult.NEVER : retry, more, reset, receipt);
    }

    private long number() {
        return (long) bytes.getDouble();
    }
}
