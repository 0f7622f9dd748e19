package dev.weir.method.internal;

import dev.weir.caller.internal.Request;
import dev.weir.internal.client.PartnerAnswer;
import java.lang.reflect.Method;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What limiting a method needs to know of the framework that calls it. */
public interface Framework {
    /** The caller of a method on a thread that no filter of Weir's has marked. */
    Request currentCaller();

    /** Threads that may block, for a framework that has event loops. */
    default Executor workers() {
        return Runnable::run;
    }

    /** Runs a task in the framework's context of this thread; {@code otherwise} if there is none. */
    default Executor here(Executor otherwise) {
        return otherwise;
    }

    /** Whether the response's status is not known when this method returns. */
    boolean answersLater(Class<?> bean, Method method);

    /** Whether a bean's type is the interface of a client for another service. */
    boolean isClient(Class<?> bean);

    /** Whether the framework calls a method for its own ends, so that a limit on the class does not mean it. */
    default boolean isCallback(Class<?> bean, Method method) {
        return false;
    }

    /** The value that a result stands for, if the framework will get that later and it is no stage; otherwise null. */
    default @Nullable CompletionStage<?> valueToCome(@Nullable Object result) {
        return null;
    }

    int statusOfResult(@Nullable Object result);

    /** {@link CallResult#UNKNOWN_STATUS} leaves it to the response of a method that {@link #answersLater}. */
    int statusOfFailure(Throwable thrown, boolean answersLater);

    /** The result without the framework's envelope of status and headers. */
    @Nullable
    Object entityOf(@Nullable Object result);

    /** Whether a result still has its work to do while it is being sent. */
    boolean isStream(@Nullable Object result);

    /** The answer of another service that a method has returned or thrown, if it is one. */
    @Nullable
    PartnerAnswer answerIn(Object outcome);

    /** Whether a method answers the application's own requests, so that its response is no partner's. */
    boolean isEndpoint(Class<?> bean, Method method);
}
