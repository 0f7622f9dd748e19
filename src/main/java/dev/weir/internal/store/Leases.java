package dev.weir.internal.store;

import static java.util.Objects.requireNonNull;

import dev.weir.internal.account.Change;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.Slot;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.support.Scheduler;
import dev.weir.internal.support.Warnings;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a remote store's slots in step with this node's.
 *
 * <p>There a slot is leased, so that a dead node's slots return by themselves. A live node renews its own three times a
 * lease. A renewal also adds a slot that the store lacks, which is how calls admitted in an outage, and those that a
 * restart lost, come to count again. A release that fails is tried again for as long as the lease could last.
 */
@SuppressWarnings("FutureReturnValueIgnored") // What fails is done again at a later tick.
final class Leases {
    private static final int FEWEST_TICKS_A_LEASE = 30;
    /** Past this, slots wait out their leases. */
    private static final int MOST_UNRELEASED = 100_000;

    private record Unreleased(PermitRequest taker, long holder, long untilTick) {}

    final Slots slots;

    private final MicroClock clock;
    private final Duration lease;
    private final Duration tickEvery;
    private final long ticksALease;
    private final Backstop backstop;
    private final Scheduler renewer = new Scheduler("weir-leases", MicroClock.SYSTEM);
    private final Queue<Unreleased> unreleased = new LinkedBlockingQueue<>(MOST_UNRELEASED);

    private final AtomicLong ticks = new AtomicLong();
    private volatile boolean renewSoon;
    private volatile @Nullable RemoteStore remote;

    Leases(MicroClock clock, Warnings warnings, Duration lease, Backstop backstop) {
        this.clock = clock;
        this.lease = lease;
        this.tickEvery = Collections.min(List.of(lease.dividedBy(FEWEST_TICKS_A_LEASE), Duration.ofSeconds(1)));
        this.ticksALease = lease.dividedBy(tickEvery);
        this.backstop = backstop;
        this.slots = new Slots(clock, warnings, slot -> release(slot.taker, slot.holder));
    }

    /** Call it before a slot is asked for. Until then there is no thread. */
    synchronized void start(RemoteStore store) {
        if (remote == null) {
            remote = store;
            renewer.every(() -> tickEvery, this::tick);
        }
    }

    /** The store may lack some of this node's slots. */
    void renewSoon() {
        renewSoon = true;
    }

    /** Harmless if the store has no such slot. The future never fails. */
    CompletableFuture<?> release(PermitRequest taker, long holder) {
        return release(new Unreleased(taker, holder, ticks.get() + ticksALease));
    }

    private CompletableFuture<?> release(Unreleased slot) {
        return backstop.guard(
                requireNonNull(remote)
                        .apply(new Change.Release(slot.taker, slot.holder))
                        .handle((done, failure) -> failure == null || unreleased.offer(slot)),
                () -> true);
    }

    private void tick() {
        long tick = ticks.incrementAndGet();
        for (int waiting = unreleased.size(); waiting > 0; waiting--) {
            Unreleased slot = unreleased.remove();
            if (tick <= slot.untilTick) {
                release(slot);
            }
        }
        if (renewSoon || tick % (ticksALease / 3) == 0) {
            renewSoon = false;
            slots.byCaller().forEach(this::renew);
        }
    }

    private void renew(List<Slot> ofCaller) {
        long now = clock.now();
        Map<Long, Long> leases = new HashMap<>();
        ofCaller.forEach(slot ->
                leases.put(slot.holder, Math.max(1, Math.min(Durations.micros(lease), slot.endMicros - now))));
        requireNonNull(remote)
                .apply(new Change.Renew(ofCaller.get(0).taker, leases))
                .whenComplete((done, failure) -> {
                    if (failure != null) {
                        renewSoon();
                    }
                    // A release may have reached the store first, and the renewal has then put its slot back.
                    if (failure == null || StoreFailure.of(failure).mayHaveRun) {
                        ofCaller.stream()
                                .filter(slot -> !slot.isHeld())
                                .forEach(slot -> release(slot.taker, slot.holder));
                    }
                });
    }

    void close() {
        renewer.stop();
        slots.close();
    }
}
