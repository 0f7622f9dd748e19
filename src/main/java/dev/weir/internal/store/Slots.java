package dev.weir.internal.store;

import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.Slot;
import dev.weir.internal.account.SlotResult;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.support.Scheduler;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.ThrottledLog;
import dev.weir.internal.support.Warnings;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The slots that calls on this node hold. In memory this is the whole count. Beside a remote store it is what {@link
 * Leases} renews, and what the node counts with in an outage. The twin of {@code slots.lua}.
 *
 * <p>A slot takes memory only while its call runs, so unlike usage it is never evicted, and a reset leaves it alone.
 * This object's lock is held while a call's rates are decided, which makes slots and rates one step.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A release never fails, and nobody waits for one that max-hold forces.
public final class Slots {
    private final MicroClock clock;
    private final Warnings warnings;
    private final Function<Slot, CompletableFuture<?>> onRelease;
    private final Scheduler watch = new Scheduler("weir-slots", MicroClock.SYSTEM);
    private final ThrottledLog overdue = new ThrottledLog();
    /** Each caller's, oldest first. */
    private final Map<PolicyCaller, Set<Slot>> held = new HashMap<>();

    /** Null while no slot is held, so that a store which nobody closes keeps no thread. */
    private Scheduler.@Nullable Task watching;

    /** {@code onRelease} tells a remote store, if there is one. */
    public Slots(MicroClock clock, Warnings warnings, Function<Slot, CompletableFuture<?>> onRelease) {
        this.clock = clock;
        this.warnings = warnings;
        this.onRelease = onRelease;
    }

    public static boolean areAskedBy(PermitRequest[] permitRequests) {
        for (PermitRequest asked : permitRequests) {
            if (asked.takesSlot()) {
                return true;
            }
        }
        return false;
    }

    /** Decides by this node's slots, and by {@code rates}, which is given requests and whether to spend. */
    public synchronized CallResult decide(
            PermitRequest[] permitRequests,
            boolean spend,
            long holder,
            BiFunction<PermitRequest[], Boolean, CallResult> rates) {
        PolicyResult[] results = SlotResult.decide(
                permitRequests, spend, this::inUse, (some, spendSome) -> rates.apply(some, spendSome).policyResults);
        Arrays.setAll(results, i -> take(results[i], holder));
        return CallResult.of(results, false);
    }

    private int inUse(PermitRequest asked) {
        Set<Slot> slots = held.getOrDefault(PolicyCaller.of(asked), Set.of());
        long now = clock.now();
        slots.stream().takeWhile(slot -> slot.endMicros <= now).toList().forEach(this::endOverdue);
        return slots.size();
    }

    /** Gives an admitted result its slot, whatever the limit. Any other result is returned as it is. */
    public synchronized PolicyResult take(PolicyResult result, long holder) {
        PermitRequest asked = result.permitRequest;
        if (!asked.takesSlot() || !result.isCharged()) {
            return result;
        }
        Slot slot = new Slot(asked, holder, clock.now() + asked.policy.maxHoldMicros, this::release);
        held.computeIfAbsent(PolicyCaller.of(asked), unused -> new LinkedHashSet<>())
                .add(slot);
        asked.policy.metrics.slotsHeld.increment();
        if (watching == null) {
            watching = watch.every(() -> Duration.ofSeconds(1), this::endAllOverdue);
        }
        return result.withSlots(new SlotResult(result.slots == null ? 0 : result.slots.used(), false, slot));
    }

    private CompletableFuture<?> release(Slot slot) {
        synchronized (this) {
            held.computeIfPresent(
                    PolicyCaller.of(slot.taker),
                    (caller, slots) -> slots.remove(slot) && slots.isEmpty() ? null : slots);
        }
        slot.taker.policy.metrics.slotsHeld.decrement();
        return onRelease.apply(slot);
    }

    /** The slots in use, a list for each caller. */
    synchronized List<List<Slot>> byCaller() {
        return held.values().stream().map(List::copyOf).toList();
    }

    private void endAllOverdue() {
        long now = clock.now();
        byCaller().stream()
                .flatMap(List::stream)
                .filter(slot -> slot.endMicros <= now)
                .forEach(this::endOverdue);
        synchronized (this) {
            if (held.isEmpty() && watching != null) {
                watching.cancel();
                watching = null;
            }
        }
    }

    private void endOverdue(Slot slot) {
        CompiledPolicy policy = slot.taker.policy;
        slot.end();
        policy.metrics.slotsOverdue.increment();
        String subject = "policy " + Text.quote(policy.name());
        warnings.add(
                policy.id + " max-hold",
                () -> subject + " has taken a slot back after its max-hold of "
                        + Durations.format(policy.definition.concurrency().maxHold())
                        + ", so more calls than its max-concurrent may be"
                        + " running. Raise max-hold, or end the call; in Java, release each admitted decision.");
        overdue.warn("Under " + subject + ", a slot of " + slot.taker.caller + " reached max-hold", null);
    }

    /** Releases every slot, and ends the thread. */
    public void close() {
        watch.stop();
        synchronized (this) {
            watching = null;
        }
        byCaller().stream().flatMap(List::stream).forEach(Slot::end);
    }
}
