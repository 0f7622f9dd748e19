package dev.weir.quarkus.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.caller.internal.Request;
import dev.weir.internal.account.Slot;
import dev.weir.method.internal.LimitedMethod;
import dev.weir.method.internal.PendingCall;
import dev.weir.runtime.internal.Weir;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Limits a method that returns a {@code Uni} or a {@code Multi}. Each subscription is a call. */
final class MutinyCalls {
    private MutinyCalls() {}

    static boolean limits(Class<?> returned) {
        return returned == Uni.class || returned == Multi.class;
    }

    static Object limit(
            LimitedMethod method, Weir weir, @Nullable Object[] arguments, Callable<@Nullable Object> body) {
        Request assembledFor = method.currentCaller();
        List<Slot> enclosing = LimitedMethod.enclosingSlots();
        Supplier<PendingCall> begin = () ->
                method.begin(weir, requireNonNullElse(VertxExchange.current(), assembledFor), arguments, enclosing);
        return method.returns() == Uni.class
                ? Uni.createFrom().deferred(() -> asUni(begin.get(), body))
                : Multi.createFrom().deferred(() -> asMulti(begin.get(), body));
    }

    /** A copy, because Mutiny cancels the stage that it is given. */
    static <T> Uni<T> after(Supplier<CompletableFuture<T>> step) {
        return Uni.createFrom().completionStage(() -> step.get().copy());
    }

    private static Uni<Object> run(PendingCall call, Callable<@Nullable Object> body) {
        return after(() -> call.admitted).chain(() -> {
            try {
                return Uni.createFrom().item(call.run(body));
            } catch (Exception e) {
                return Uni.createFrom().failure(e);
            }
        });
    }

    private static Uni<Boolean> end(PendingCall call, @Nullable Throwable failure) {
        return after(() -> call.end(failure).thenApply(ended -> true));
    }

    private static Uni<?> asUni(PendingCall call, Callable<@Nullable Object> body) {
        return run(call, body)
                .chain(result -> (Uni<?>) result)
                .invoke(call::saw)
                .onItemOrFailure()
                .call((value, failure) -> end(call, failure))
                .onCancellation()
                .invoke(call::cancel);
    }

    private static Multi<?> asMulti(PendingCall call, Callable<@Nullable Object> body) {
        return run(call, body)
                .onItem()
                .transformToMulti(result -> (Multi<?>) result)
                .invoke(call::saw)
                .onFailure()
                .call(failure -> end(call, failure))
                .onCompletion()
                .call(() -> end(call, null))
                .onCancellation()
                .invoke(call::cancel);
    }
}
