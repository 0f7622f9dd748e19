package dev.weir.stacks.app;

import dev.weir.cdi.RateLimited;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

@RestController
@CrossOrigin("https://shop.example")
public class Routes {
    private static final ExecutorService BOTTLENECK = Executors.newFixedThreadPool(4);

    private final Service service;
    private final Passwords passwords;

    Routes(Service service, Passwords passwords) {
        this.service = service;
        this.passwords = passwords;
    }

    @GetMapping("/plain/**")
    public String plain() {
        return "ok";
    }

    @PostMapping("/echo")
    public String echo(@RequestBody String body) {
        return body.length() + " " + body.hashCode();
    }

    @GetMapping("/status/{code}")
    public ResponseEntity<String> status(@PathVariable int code) {
        return ResponseEntity.status(code).header("X-Cost", "7").body("status");
    }

    @GetMapping("/annotated/later")
    @RateLimited(rate = "2/min", key = "header:X-Caller")
    public Mono<String> later() {
        return Mono.just("ok");
    }

    @GetMapping({"/annotated/now", "/annotated/blocking"})
    @RateLimited(rate = "2/min", key = "header:X-Caller")
    public String now() {
        return "ok";
    }

    @GetMapping("/annotated/service")
    public Mono<String> ofService() {
        return Mono.delay(Duration.ofMillis(5)).then(service.lookUp());
    }

    @GetMapping("/annotated/inside-map")
    public Mono<String> insideMap() {
        return Mono.delay(Duration.ofMillis(5))
                .publishOn(Schedulers.boundedElastic())
                .map(tick -> service.lookUpNow());
    }

    @GetMapping(path = "/annotated/stream", produces = "text/event-stream")
    @RateLimited(rate = "2/min", key = "header:X-Caller")
    public Flux<String> shortStream() {
        return Flux.just("a", "b");
    }

    @GetMapping("/result")
    public Mono<String> result() {
        return service.complete().map(String::valueOf);
    }

    @GetMapping(path = "/items", produces = "text/event-stream")
    public Flux<String> items() {
        return service.items().map(String::valueOf);
    }

    @GetMapping("/work")
    public CompletableFuture<String> work() {
        return CompletableFuture.supplyAsync(
                () -> {
                    LockSupport.parkNanos(50_000_000);
                    return "ok";
                },
                BOTTLENECK);
    }

    @GetMapping("/checks")
    public String checks(@RequestParam String user) {
        return Integer.toString(passwords.checksOf(user));
    }

    @GetMapping("/threads")
    public String threads() {
        return Integer.toString(ManagementFactory.getThreadMXBean().getThreadCount());
    }

    static Flux<String> ticks() {
        return Flux.interval(Duration.ZERO, Duration.ofMillis(50))
                .onBackpressureDrop()
                .map(String::valueOf);
    }
}
