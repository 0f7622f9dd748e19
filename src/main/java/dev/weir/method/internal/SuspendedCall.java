package dev.weir.method.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.runtime.internal.Weir;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import kotlin.Result;
import kotlin.ResultKt;
import kotlin.Unit;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.ContinuationInterceptor;
import kotlin.coroutines.CoroutineContext;
import kotlin.coroutines.intrinsics.IntrinsicsKt;
import org.jspecify.annotations.Nullable;

/**
 * Limits a {@code suspend} function of Kotlin. Its last argument is the continuation that gets its result, so the call
 * ends there, and not where the function first returns. Loaded only where Kotlin is present.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure goes to the continuation.
public final class SuspendedCall {
    /** Calls the function with other arguments. */
    public interface Body {
        @Nullable
        Object call(@Nullable Object[] arguments) throws Exception;
    }

    private final PendingCall call;

    /** Its result may be null. Marking that would keep Java 25 from compiling against this class without Kotlin. */
    private final Continuation<Object> caller;

    private SuspendedCall(PendingCall call, Continuation<Object> caller) {
        this.call = call;
        this.caller = caller;
    }

    @SuppressWarnings("unchecked") // A continuation takes whatever its function returns.
    public static Object run(LimitedMethod method, Weir weir, @Nullable Object[] arguments, Body body) {
        Continuation<Object> caller = (Continuation<Object>) requireNonNull(arguments[arguments.length - 1]);
        SuspendedCall ending = new SuspendedCall(
                method.begin(weir, method.currentCaller(), arguments, LimitedMethod.enclosingSlots()), caller);
        @Nullable Object[] changed = arguments.clone();
        changed[changed.length - 1] = ending.continuation(ending::resumeWith);
        ending.call.admitted.whenComplete((go, refusal) -> ending.dispatch(() -> {
            if (refusal != null) {
                caller.resumeWith(ResultKt.createFailure(refusal));
            } else {
                ending.start(() -> body.call(changed));
            }
        }));
        return IntrinsicsKt.getCOROUTINE_SUSPENDED();
    }

    private void start(Callable<@Nullable Object> body) {
        Object result;
        try {
            result = call.run(body);
        } catch (Exception | Error e) {
            result = ResultKt.createFailure(e);
        }
        if (!IntrinsicsKt.getCOROUTINE_SUSPENDED().equals(result)) {
            resumeWith(result);
        }
    }

    private void resumeWith(@Nullable Object result) {
        Throwable failure = result instanceof Result.Failure failed ? failed.exception : null;
        if (failure instanceof CancellationException) {
            call.cancel();
        }
        call.saw(failure == null ? result : null);
        call.end(failure).thenRun(() -> dispatch(() -> caller.resumeWith(result)));
    }

    /** Runs a step where the coroutine's dispatcher would. */
    private void dispatch(Runnable step) {
        Continuation<Object> next = continuation(nothing -> step.run());
        ContinuationInterceptor dispatcher = caller.getContext().get(ContinuationInterceptor.Key);
        (dispatcher == null ? next : dispatcher.interceptContinuation(next)).resumeWith(Unit.INSTANCE);
    }

    private Continuation<Object> continuation(Consumer<@Nullable Object> resumed) {
        return new Continuation<>() {
            @Override
            public CoroutineContext getContext() {
                return caller.getContext();
            }

            @Override
            public void resumeWith(@Nullable Object result) {
                resumed.accept(result);
            }
        };
    }
}
