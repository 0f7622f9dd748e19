package dev.weir.internal.account;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** One call's place among its caller's calls in progress. Thread-safe. */
public final class Slot {
    public final PermitRequest taker;
    /** Names the slot in a remote store. The node draws it, and so can release a slot whose reply it never got. */
    public final long holder;
    /** When {@code max-hold} ends, by the store's clock. */
    public final long endMicros;

    private final Function<Slot, CompletableFuture<?>> giveBack;
    private final CompletableFuture<Boolean> released = new CompletableFuture<>();
    /** The call that took it, and the methods within that call which name the same policy. */
    private final AtomicInteger users = new AtomicInteger(1);

    public Slot(PermitRequest taker, long holder, long endMicros, Function<Slot, CompletableFuture<?>> giveBack) {
        this.taker = taker;
        this.holder = holder;
        this.endMicros = endMicros;
        this.giveBack = giveBack;
    }

    /** Lua counts exactly up to 53 bits. */
    public static long newHolder() {
        return ThreadLocalRandom.current().nextLong(1L << 53);
    }

    /** Joins as one more user, who must {@link #leave} once. False if the slot is another caller's, or is released. */
    public boolean share(PermitRequest asked) {
        return PolicyCaller.of(taker).equals(PolicyCaller.of(asked)) && users.getAndUpdate(n -> n > 0 ? n + 1 : n) > 0;
    }

    /** The last user to leave releases the slot. */
    public CompletableFuture<?> leave() {
        return users.getAndUpdate(n -> Math.max(0, n - 1)) == 1 ? release() : whenReleasedIfDue();
    }

    /** Releases the slot whoever still uses it. */
    public CompletableFuture<?> end() {
        return users.getAndSet(0) > 0 ? release() : released;
    }

    private CompletableFuture<?> release() {
        return giveBack.apply(this).handle((done, failure) -> released.complete(true));
    }

    /** The release if one has begun, so that whoever answers the client can wait for it. */
    CompletableFuture<?> whenReleasedIfDue() {
        return isHeld() ? completedFuture(true) : released;
    }

    public boolean isHeld() {
        return users.get() > 0;
    }
}
