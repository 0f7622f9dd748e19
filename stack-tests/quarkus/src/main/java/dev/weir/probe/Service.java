package dev.weir.probe;

import dev.weir.cdi.RateLimited;
import io.quarkus.rest.client.reactive.QuarkusRestClientBuilder;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Limited methods that are no routes. */
@ApplicationScoped
public class Service {
    private final Map<String, Routes.Partner> partners = new ConcurrentHashMap<>();

    @RateLimited(rate = "2/min", key = "header:X-Caller")
    public Uni<String> lookUp() {
        return Uni.createFrom().item("ok");
    }

    @RateLimited(value = "result", rate = "1000/h")
    public Uni<Integer> complete() {
        return Uni.createFrom().item(7);
    }

    @RateLimited(value = "items", rate = "1000000/h")
    public Multi<Integer> items() {
        return Multi.createFrom()
                .ticks()
                .every(Duration.ofMillis(50))
                .onOverflow()
                .drop()
                .map(tick -> 7);
    }

    Routes.Partner partnerAt(String url) {
        return partners.computeIfAbsent(
                url,
                unused -> QuarkusRestClientBuilder.newBuilder()
                        .baseUri(URI.create(url))
                        .disableDefaultMapper(true)
                        .build(Routes.Partner.class));
    }
}
