package dev.weir.internal.engine;

import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.Slot;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.store.Backend;
import dev.weir.internal.support.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;

/** Ends admitted calls, and wakes whoever waits for what they give back. No future of these fails. */
public final class Settlements {
    private final Backend backend;
    private final WaitingRoom waitingRoom;
    private final Reporter reporter;
    private final Callbacks callbacks;

    /** A web framework that has event loops says here how to tell one. */
    public volatile BooleanSupplier isEventLoop = () -> false;

    Settlements(Backend backend, WaitingRoom waitingRoom, Reporter reporter, Callbacks callbacks) {
        this.backend = backend;
        this.waitingRoom = waitingRoom;
        this.reporter = reporter;
        this.callbacks = callbacks;
    }

    /** Ends a call with a status. Its slots go last, so that whoever takes one finds the rest settled. */
    public CompletableFuture<?> settle(CallResult result, int status) {
        return CompletableFuture.allOf(settleStatus(result, status), release(result));
    }

    public CompletableFuture<?> refund(CallResult result) {
        return CompletableFuture.allOf(giveBack(result), release(result));
    }

    /** Undoes the charges, and leaves the slots. */
    public CompletableFuture<?> giveBack(CallResult result) {
        return forEachCharge(result, charge -> wakingAfter(charge.refund(), charge));
    }

    /** Refunds the policies whose {@code refund-on} names the status, and makes the other charges final. */
    public CompletableFuture<?> settleStatus(CallResult result, int status) {
        return forEachCharge(
                result,
                charge -> wakingAfter(
                        charge.settle(charge.permitRequest
                                .policy
                                .definition
                                .refundOn()
                                .contains(status)),
                        charge));
    }

    public CompletableFuture<?> settleCost(PolicyResult charge, long trueCost) {
        CompiledPolicy policy = charge.permitRequest.policy;
        return wakingAfter(charge.settleCost(trueCost), charge).thenRun(() -> {
            if (!policy.notices.due.isEmpty()) {
                (mustNotBlock() ? callbacks : (Executor) Runnable::run).execute(() -> reporter.reportNotices(policy));
            }
        });
    }

    public CompletableFuture<?> release(CallResult result) {
        return forEachCharge(result, charge -> wakingAfter(charge.release(), charge));
    }

    /** For a method that has shared the slot of the call around it. */
    public CompletableFuture<?> leave(Slot slot) {
        return slot.leave().thenRun(() -> waitingRoom.wake(slot.taker.policy, slot.taker.caller));
    }

    public static CompletableFuture<?> forEachCharge(
            CallResult result, Function<PolicyResult, CompletableFuture<?>> step) {
        return CompletableFuture.allOf(Stream.of(result.policyResults)
                .filter(PolicyResult::isCharged)
                .map(step)
                .toArray(CompletableFuture<?>[]::new));
    }

    private CompletableFuture<?> wakingAfter(CompletableFuture<?> step, PolicyResult charge) {
        return step.thenRun(() -> {
            if (charge.hasGivenBack() || charge.slot() != null || charge.permitRequest.policy.expectsRefunds) {
                waitingRoom.wake(charge.permitRequest.policy, charge.permitRequest.caller);
            }
        });
    }

    /** Waits until every node can see a settlement, except on a thread that the store's reply may need. */
    public void await(CompletableFuture<?> settlement) {
        if (!mustNotBlock()) {
            Futures.join(settlement);
        }
    }

    public boolean mustNotBlock() {
        return backend.mustNotBlock() || isEventLoop.getAsBoolean();
    }
}
