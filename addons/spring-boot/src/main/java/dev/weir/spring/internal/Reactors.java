package dev.weir.spring.internal;

import dev.weir.internal.support.Futures;
import dev.weir.internal.support.Resources;
import io.netty.util.internal.ThreadExecutorMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Brings Weir's futures into Reactor. Loaded only where that is present. */
final class Reactors {
    private static final boolean HAS_NETTY = Resources.hasClass("io.netty.util.internal.ThreadExecutorMap");
    static final Executor WORKERS = task -> Schedulers.boundedElastic().schedule(task);

    private Reactors() {}

    static boolean isEventLoop() {
        return Schedulers.isInNonBlockingThread();
    }

    /** This thread's event loop, or else other threads of this thread's kind. */
    static Executor here() {
        if (!isEventLoop()) {
            return WORKERS;
        }
        Executor loop = HAS_NETTY ? ThreadExecutorMap.currentExecutor() : null;
        return loop != null ? loop : task -> Schedulers.parallel().schedule(task);
    }

    /** Completes when a step has, and never on the store's thread, where none of the application's code may run. */
    static Mono<Void> after(Supplier<CompletableFuture<?>> step) {
        return Mono.defer(() -> {
            CompletableFuture<?> future = step.get();
            if (future.isDone() && !future.isCompletedExceptionally()) {
                return Mono.empty();
            }
            Executor back = future.isDone() ? Runnable::run : here();
            return Mono.create(sink -> {
                AtomicBoolean isWanted = new AtomicBoolean(true);
                sink.onCancel(() -> isWanted.set(false));
                CompletableFuture<?> unused = future.whenCompleteAsync(
                        (done, failure) -> {
                            if (failure == null) {
                                sink.success();
                            } else if (isWanted.get()) {
                                sink.error(Futures.unwrap(failure));
                            }
                        },
                        back);
            });
        });
    }
}
