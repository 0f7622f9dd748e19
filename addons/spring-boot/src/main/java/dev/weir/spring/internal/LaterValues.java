package dev.weir.spring.internal;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.DeferredResultProcessingInterceptor;
import org.springframework.web.context.request.async.WebAsyncManager;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.context.request.async.WebAsyncUtils;

/** Sees the value of a {@code DeferredResult} or a {@code Callable} when Spring MVC gets it, and leaves their callbacks alone. */
final class LaterValues implements DeferredResultProcessingInterceptor, CallableProcessingInterceptor {
    private final CompletableFuture<@Nullable Object> value = new CompletableFuture<>();

    private LaterValues() {}

    /** Null for any other result, and outside a request. */
    static @Nullable CompletionStage<?> of(@Nullable Object result) {
        if (!(result instanceof DeferredResult<?> || result instanceof Callable<?> || result instanceof WebAsyncTask<?>)
                || !(RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current)) {
            return null;
        }
        LaterValues watcher = new LaterValues();
        WebAsyncManager manager = WebAsyncUtils.getAsyncManager(current.getRequest());
        manager.registerDeferredResultInterceptor(watcher, watcher);
        manager.registerCallableInterceptor(watcher, watcher);
        return watcher.value;
    }

    @Override
    public <T> void postProcess(NativeWebRequest request, DeferredResult<T> deferred, @Nullable Object result) {
        value.complete(result);
    }

    @Override
    public <T> void postProcess(NativeWebRequest request, Callable<T> task, @Nullable Object result) {
        value.complete(result);
    }
}
