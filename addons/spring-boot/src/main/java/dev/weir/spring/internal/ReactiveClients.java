package dev.weir.spring.internal;

import dev.weir.internal.client.OutgoingCall;
import dev.weir.internal.engine.Engine;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

/** Has a {@code WebClient} keep to the policies' {@code urls}, with no thread for a request that waits. */
@SuppressWarnings("FutureReturnValueIgnored") // A release never fails.
record ReactiveClients(Supplier<Engine> engine) implements ExchangeFilterFunction {
    /** Returns the bean, or what stands in for it. */
    Object limit(Object bean) {
        if (bean instanceof WebClient.Builder builder) {
            return builder.filters(this::putLastIn);
        }
        return bean instanceof WebClient client && bean.getClass().getName().startsWith("org.springframework.")
                ? client.mutate().filters(this::putLastIn).build()
                : bean;
    }

    private void putLastIn(List<ExchangeFilterFunction> filters) {
        filters.removeIf(ReactiveClients.class::isInstance);
        filters.add(this);
    }

    @Override
    public Mono<ClientResponse> filter(ClientRequest request, ExchangeFunction next) {
        return Mono.defer(() -> {
            OutgoingCall call =
                    OutgoingCall.of(engine.get(), request.method().name(), request.url(), request.headers()::getFirst);
            return call == null ? next.exchange(request) : limited(call, request, next);
        });
    }

    private static Mono<ClientResponse> limited(OutgoingCall call, ClientRequest request, ExchangeFunction next) {
        AtomicBoolean isHandedOn = new AtomicBoolean();
        return Reactors.after(call::admitAsync)
                .then(Mono.defer(() -> next.exchange(request)))
                .delayUntil(response -> Reactors.after(() -> call.answered(SpringAnswers.of(
                        response.statusCode(), response.headers().asHttpHeaders()))))
                .map(response -> call.holdsSlot()
                        ? response.mutate()
                                .body(body -> body.doOnTerminate(call::end).doOnCancel(call::end))
                                .build()
                        : response)
                .doOnNext(response -> isHandedOn.set(true))
                .doOnError(failure -> call.end())
                .doOnCancel(() -> {
                    if (!isHandedOn.get()) {
                        call.end();
                    }
                });
    }
}
