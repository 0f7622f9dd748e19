package dev.weir.stacks.app;

import dev.weir.cdi.RateLimited;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

@Component
public class Service {
    @RateLimited(rate = "2/min", key = "header:X-Caller")
    public Mono<String> lookUp() {
        return Mono.just("ok");
    }

    @RateLimited(rate = "2/min", key = "header:X-Caller")
    public String lookUpNow() {
        return "ok";
    }

    @RateLimited(value = "result", rate = "1000/h")
    public Mono<Integer> complete() {
        return Mono.just(7);
    }

    @RateLimited(value = "items", rate = "1000000/h")
    public Flux<Integer> items() {
        return Routes.ticks().map(tick -> 7);
    }
}
