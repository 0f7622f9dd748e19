package dev.weir.spring.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.caller.internal.CurrentRequest;
import dev.weir.caller.internal.Request;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CorePublisher;
import reactor.core.CoreSubscriber;
import reactor.core.Fuseable;
import reactor.core.publisher.ConnectableFlux;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxOperator;
import reactor.core.publisher.GroupedFlux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoOperator;
import reactor.util.context.Context;

/**
 * Shows the caller in Reactor's context to a limited method that returns a plain value, such as one that is called
 * inside a {@code map}. Only a hook around every operator can do that, so it is set only where the application has such
 * a method.
 */
final class ReactorCallers {
    private static final String HOOK = ReactorCallers.class.getName();

    private ReactorCallers() {}

    /** Returns the undoing. */
    static Runnable follow() {
        String key = HOOK + UUID.randomUUID();
        Hooks.onEachOperator(key, ReactorCallers::showingCaller);
        return () -> Hooks.resetOnEachOperator(key);
    }

    private static Publisher<Object> showingCaller(Publisher<Object> operator) {
        // A constant runs none of the application's code, and the other two must keep their types.
        if (operator instanceof Fuseable.ScalarCallable<?>
                || operator instanceof ConnectableFlux<?>
                || operator instanceof GroupedFlux<?, ?>) {
            return operator;
        }
        if (operator instanceof Mono<Object> mono) {
            return new MonoOperator<Object, Object>(mono) {
                @Override
                public void subscribe(CoreSubscriber<? super Object> subscriber) {
                    ReactorCallers.subscribe(source, subscriber);
                }

                /** Some can give their value on an event loop, which the inherited method forbids. */
                @Override
                public @Nullable Object block() {
                    return source.block();
                }
            };
        }
        return operator instanceof Flux<Object> flux
                ? new FluxOperator<Object, Object>(flux) {
                    @Override
                    public void subscribe(CoreSubscriber<? super Object> subscriber) {
                        ReactorCallers.subscribe(source, subscriber);
                    }
                }
                : operator;
    }

    private static void subscribe(CorePublisher<?> source, CoreSubscriber<Object> subscriber) {
        Request caller = subscriber.currentContext().getOrDefault(Request.class, null);
        Signals signals = new Signals(subscriber, caller);
        signals.asCaller(() -> source.subscribe(signals));
    }

    /** With no caller it clears the thread's, so that one request's signal cannot lend its caller to shared work. */
    private static final class Signals implements CoreSubscriber<Object>, Subscription {
        private final CoreSubscriber<Object> subscriber;
        private final @Nullable Request caller;
        private @Nullable Subscription subscription;

        Signals(CoreSubscriber<Object> subscriber, @Nullable Request caller) {
            this.subscriber = subscriber;
            this.caller = caller;
        }

        void asCaller(Runnable signal) {
            Request outer = CurrentRequest.get();
            CurrentRequest.replace(caller);
            try {
                signal.run();
            } finally {
                CurrentRequest.replace(outer);
            }
        }

        @Override
        public Context currentContext() {
            return subscriber.currentContext();
        }

        @Override
        public void onSubscribe(Subscription upstream) {
            subscription = upstream;
            asCaller(() -> subscriber.onSubscribe(this));
        }

        @Override
        public void onNext(Object item) {
            asCaller(() -> subscriber.onNext(item));
        }

        @Override
        public void onError(Throwable failure) {
            asCaller(() -> subscriber.onError(failure));
        }

        @Override
        public void onComplete() {
            asCaller(subscriber::onComplete);
        }

        @Override
        public void request(long count) {
            asCaller(() -> requireNonNull(subscription).request(count));
        }

        @Override
        public void cancel() {
            requireNonNull(subscription).cancel();
        }
    }
}
