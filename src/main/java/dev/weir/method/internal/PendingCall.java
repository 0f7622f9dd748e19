package dev.weir.method.internal;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.weir.caller.internal.CurrentRequest;
import dev.weir.caller.internal.Request;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.Slot;
import dev.weir.internal.support.Futures;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A call that holds no thread: of a method that returns a {@code Mono}, a {@code Uni} or a stream of them, or that
 * suspends. An adapter waits for {@link #admitted}, runs the body, and ends the call. It may {@link #cancel} at any
 * moment.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure ends in a future that the adapter holds.
public final class PendingCall {
    /** Fails if the call may not go ahead. If it had to wait, it completes on no thread of a store's. */
    public final CompletableFuture<Boolean> admitted = new CompletableFuture<>();

    private final Request request;
    private final Executor here;
    private final CompletableFuture<MethodCall> call = new CompletableFuture<>();
    private final CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
    private final AtomicBoolean hasEnded = new AtomicBoolean();
    private volatile @Nullable Object value;

    PendingCall(Request request, CompletableFuture<Admission> asked, Executor here) {
        this.request = request;
        this.here = here;
        asked.thenCompose(this::decide).whenComplete((made, failure) -> Futures.complete(call, made, failure));
        call.whenCompleteAsync(
                (made, failure) -> Futures.complete(admitted, true, failure), call.isDone() ? Runnable::run : here);
    }

    private CompletableFuture<MethodCall> decide(Admission admission) {
        CompletableFuture<CallResult> decided = admission.decideLater();
        cancelled.thenRun(() -> decided.cancel(false));
        return decided.thenApply(admission::admitted).whenComplete((made, failure) -> {
            if (failure != null) {
                admission.abandon();
            } else {
                made.begin();
            }
        });
    }

    /** Runs the admitted method's body, for its caller and within its slots. */
    public @Nullable Object run(Callable<@Nullable Object> body) throws Exception {
        try (CurrentRequest.Scope scope = CurrentRequest.enter(request)) {
            return call.join().withinSlots(body);
        }
    }

    /** The slots of the admitted call. */
    public Stream<Slot> slots() {
        return call.join().slots();
    }

    /** Takes the result, or an item of a stream. Of those, the last that has a true cost counts. */
    public void saw(@Nullable Object item) {
        if (item != null && (value == null || call.join().hasCostIn(item))) {
            value = item;
        }
    }

    /** The future completes once every node can see the end, on no thread of a store's. It never fails. */
    public CompletableFuture<?> end(@Nullable Throwable failure) {
        CompletableFuture<?> ended = end(failure, false);
        return ended.isDone() ? ended : ended.thenRunAsync(() -> {}, here);
    }

    /** Does nothing once the call has ended. */
    public void cancel() {
        cancelled.complete(true);
        end(null, true);
    }

    private CompletableFuture<?> end(@Nullable Throwable failure, boolean isCancelled) {
        return hasEnded.getAndSet(true)
                ? completedFuture(true)
                : call.thenCompose(made -> made.endLater(value, failure, isCancelled))
                        .handle((done, refusal) -> true);
    }

    CompletableFuture<@Nullable Object> asStage(Callable<@Nullable Object> body) {
        CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
        admitted.thenCompose(go -> stageOf(body)).whenComplete((made, failure) -> {
            saw(made);
            end(failure).thenRun(() -> Futures.complete(result, made, failure));
        });
        result.whenComplete((made, failure) -> cancel());
        return result;
    }

    private CompletionStage<?> stageOf(Callable<@Nullable Object> body) {
        try {
            return cancelled.isDone()
                    ? failedFuture(new CancellationException())
                    : (CompletionStage<?>) requireNonNull(run(body));
        } catch (Exception e) {
            return failedFuture(e);
        }
    }
}
