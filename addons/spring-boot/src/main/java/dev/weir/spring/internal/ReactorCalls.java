package dev.weir.spring.internal;

import dev.weir.caller.internal.Request;
import dev.weir.internal.account.Slot;
import dev.weir.method.internal.LimitedMethod;
import dev.weir.method.internal.PendingCall;
import dev.weir.runtime.internal.Weir;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** Limits a method that returns a {@code Mono} or a {@code Flux}. Each subscription is a call. */
final class ReactorCalls {
    /** In Reactor's context: the slots of the limited methods that a subscription is within. */
    private record Within(List<Slot> slots) {}

    private ReactorCalls() {}

    static boolean limits(Class<?> returned) {
        return returned == Mono.class || returned == Flux.class || returned == Publisher.class;
    }

    static Publisher<?> limit(
            LimitedMethod method,
            boolean isFlow,
            Supplier<Weir> weir,
            @Nullable Object[] arguments,
            Callable<@Nullable Object> body) {
        Request assembledFor = method.currentCaller().carried();
        Function<ContextView, PendingCall> begin = context -> method.begin(
                weir.get(),
                context.getOrDefault(Request.class, null) instanceof Request caller ? caller : assembledFor,
                arguments,
                slotsIn(context));
        return method.returns() == Flux.class || method.returns() == Publisher.class || isFlow
                ? Flux.deferContextual(context -> asFlux(begin.apply(context), body))
                : Mono.deferContextual(context -> asMono(begin.apply(context), body));
    }

    private static List<Slot> slotsIn(ContextView context) {
        return context.<Within>getOrEmpty(Within.class).map(Within::slots).orElse(List.of());
    }

    private static Context within(Context context, PendingCall call) {
        return context.put(
                Within.class,
                new Within(
                        Stream.concat(slotsIn(context).stream(), call.slots()).toList()));
    }

    private static Publisher<?> run(PendingCall call, Callable<@Nullable Object> body) {
        try {
            return call.run(body) instanceof Publisher<?> result ? result : Mono.empty();
        } catch (Exception e) {
            return Mono.error(e);
        }
    }

    /** The value is passed on only after the call has ended, so that the subscriber's next call finds its slot free. */
    private static Mono<Object> asMono(PendingCall call, Callable<@Nullable Object> body) {
        return Reactors.after(() -> call.admitted)
                .then(Mono.<Object>defer(
                        () -> Mono.from(run(call, body)).contextWrite(context -> within(context, call))))
                .doOnNext(call::saw)
                .onErrorResume(
                        failure -> Reactors.after(() -> call.end(failure)).then(Mono.error(failure)))
                .singleOptional()
                .flatMap(value -> Reactors.after(() -> call.end(null)).then(Mono.justOrEmpty(value)))
                .doOnCancel(call::cancel);
    }

    private static Flux<Object> asFlux(PendingCall call, Callable<@Nullable Object> body) {
        return Reactors.after(() -> call.admitted)
                .thenMany(Flux.<Object>defer(
                        () -> Flux.<Object>from(run(call, body)).contextWrite(context -> within(context, call))))
                .doOnNext(call::saw)
                .onErrorResume(
                        failure -> Reactors.after(() -> call.end(failure)).then(Mono.error(failure)))
                .concatWith(Reactors.after(() -> call.end(null)).then(Mono.empty()))
                .doOnCancel(call::cancel);
    }
}
