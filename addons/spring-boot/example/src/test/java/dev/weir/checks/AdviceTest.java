package dev.weir.checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Key;
import dev.weir.RateLimitExceededException;
import dev.weir.cdi.RateLimited;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.task.TaskDecorator;
import org.springframework.http.ResponseEntity;
import org.springframework.retry.annotation.Backoff;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.retry.annotation.Retryable;
import org.springframework.samples.weir.Vets;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.bind.WebDataBinder;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.InitBinder;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.annotation.RequestScope;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

/** The annotation beside Spring's other ways to wrap and to call a method. */
class AdviceTest {
    private static final ThreadLocal<String> TRACE = new ThreadLocal<>();
    private static SmallApp app;

    public record Answer(int tokens) {}

    public interface Mapper {
        @RateLimited(rate = "1/h", key = "global")
        String find();
    }

    @EnableAsync
    @EnableRetry
    @Import({Workers.class, Binding.class, Streams.class, Left.class, Right.class, OfEachRequest.class, Vets.class})
    static class Beans {
        /** A plain proxy, as MyBatis and Feign make them. */
        @Bean
        Mapper mapper() {
            return (Mapper) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {Mapper.class},
                    (proxy, method, arguments) ->
                            method.getDeclaringClass() == Mapper.class ? "row" : method.invoke(this, arguments));
        }

        /** As a starter for tracing offers it. */
        @Bean
        @ConditionalOnMissingBean
        TaskDecorator tracing() {
            return task -> () -> {
                TRACE.set("traced");
                task.run();
            };
        }
    }

    static class Workers {
        static final AtomicInteger ATTEMPTS = new AtomicInteger();

        @Async
        @RateLimited(value = "alone", maxConcurrent = 1, key = "global")
        public void alone(CountDownLatch end) throws InterruptedException {
            end.await();
        }

        @Retryable(maxAttempts = 5, backoff = @Backoff(delay = 1))
        @RateLimited(rate = "2/h", key = "global")
        public void callPartner() {
            ATTEMPTS.incrementAndGet();
            throw new IllegalStateException("the partner is down");
        }

        @RateLimited(rate = "1/h", key = "header:X-Tenant")
        public String byTenant() {
            return TRACE.get();
        }

        /** What Kotlin makes of a function with a default argument. */
        static String byTenant$default(Workers self) {
            return self.byTenant();
        }
    }

    @RestController
    @RateLimited(rate = "10/h")
    static class Binding {
        @InitBinder
        void bind(WebDataBinder binder) {}

        @ModelAttribute("shop")
        String shop() {
            return "shop";
        }

        @ExceptionHandler(ArithmeticException.class)
        String handle() {
            return "handled";
        }

        @GetMapping("/divide")
        String divide(@RequestParam int a, @RequestParam int b, @RequestParam int c) {
            return "" + (a / b + c);
        }
    }

    @RestController
    static class Streams {
        @Autowired
        Workers workers;

        @Autowired
        OfEachRequest scoped;

        @GetMapping("/traced")
        Callable<String> traced() {
            return workers::byTenant;
        }

        @GetMapping("/scoped")
        String scoped() {
            return scoped.call();
        }

        @GetMapping("/cross")
        @CrossOrigin(origins = "https://a.example", allowCredentials = "true")
        String cross() {
            return "ok";
        }

        @GetMapping("/deferred")
        @RateLimited(value = "deferred", rate = "100/h", settleFrom = "result:tokens")
        DeferredResult<ResponseEntity<Answer>> deferred() {
            DeferredResult<ResponseEntity<Answer>> result = new DeferredResult<>();
            CompletableFuture.delayedExecutor(30, TimeUnit.MILLISECONDS)
                    .execute(() -> result.setResult(ResponseEntity.ok(new Answer(40))));
            return result;
        }

        @GetMapping("/callable")
        @RateLimited(value = "callable", rate = "100/h", settleFrom = "result:tokens")
        Callable<Answer> callable() {
            return () -> new Answer(40);
        }

        @GetMapping("/events")
        @RateLimited(value = "events", rate = "100/h", settleFrom = "attribute:tokens")
        SseEmitter events(HttpServletRequest request) {
            SseEmitter emitter = new SseEmitter();
            new Thread(() -> {
                        try {
                            while (true) {
                                emitter.send("word");
                                Local.sleep(Duration.ofMillis(20));
                            }
                        } catch (IOException | IllegalStateException clientIsGone) {
                            Local.sleep(Duration.ofMillis(150));
                        } finally {
                            request.setAttribute("tokens", 40);
                        }
                    })
                    .start();
            return emitter;
        }
    }

    static class Left {
        @Autowired
        Right right;

        @RateLimited(rate = "0/h", key = "global")
        public void call() {}
    }

    static class Right {
        @Autowired
        Left left;
    }

    @RequestScope
    static class OfEachRequest {
        @RateLimited(rate = "2/h")
        public String call() {
            return "ok";
        }
    }

    @BeforeAll
    static void start() {
        app = new SmallApp(
                Beans.class,
                "spring.main.allow-circular-references=true",
                "ratelimit.policy.cross.paths=/cross",
                "ratelimit.policy.cross.rate=0/h");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    private static long left(String policy) {
        return app.weir().limiter.peek(policy, "127.0.0.1").remaining();
    }

    @Test
    void anotherStartersTaskDecoratorRunsAndTheCallerGoesAlong() {
        assertThat(app.http.with("X-Tenant", "a").get("/traced").body()).isEqualTo("traced");
        assertThat(app.http.with("X-Tenant", "a").get("/traced").status()).isEqualTo(429);
        assertThat(app.http.with("X-Tenant", "b").get("/traced").status()).isEqualTo(200);
    }

    @Test
    void aControllersLimitCountsOnlyItsHandlers() {
        assertThat(app.http.statuses("/divide?a=1&b=1&c=1", 5)).containsOnly(200);
        assertThat(Stream.generate(() -> app.http.get("/divide?a=1&b=0&c=1").body())
                        .limit(5))
                .containsOnly("handled");
        assertThat(app.http.get("/divide?a=1&b=1&c=1").status()).isEqualTo(429);
    }

    @Test
    void anAsyncMethodHoldsItsSlotUntilItHasRun() throws InterruptedException {
        Workers workers = app.context.getBean(Workers.class);
        CountDownLatch end = new CountDownLatch(1);
        workers.alone(end);
        assertThatThrownBy(() -> workers.alone(end)).isInstanceOf(RateLimitExceededException.class);
        end.countDown();
        Local.await(
                "the slot is free",
                Duration.ofSeconds(10),
                () -> app.weir().limiter.peek("alone", Key.global()).allowed());
    }

    @Test
    void eachAttemptOfARetryIsACall() {
        assertThatThrownBy(app.context.getBean(Workers.class)::callPartner)
                .isInstanceOf(RateLimitExceededException.class);
        assertThat(Workers.ATTEMPTS).hasValue(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"deferred", "callable"})
    void aValueThatComesLaterHasTheTrueCost(String policy) {
        assertThat(app.http.get("/" + policy).status()).isEqualTo(200);
        assertThat(left(policy)).isEqualTo(60);
    }

    @Test
    void aCostThatIsSetAfterTheClientHasLeftIsCharged() throws IOException {
        assertThat(app.http.hangUpOn("/events")).isEqualTo(200);
        Local.await("the cost is settled", Duration.ofSeconds(10), () -> left("events") == 60);
    }

    @Test
    void aRefusalHasTheHeadersOfCrossOrigin() {
        Http.Answer refusal = app.http.with("Origin", "https://a.example").get("/cross");
        assertThat(refusal.status()).isEqualTo(429);
        assertThat(refusal.header("Access-Control-Allow-Origin")).isEqualTo("https://a.example");
        assertThat(refusal.header("Access-Control-Allow-Credentials")).isEqualTo("true");
        assertThat(refusal.header("Access-Control-Expose-Headers")).contains("Retry-After");
    }

    @Test
    void beansInACycleInAScopeAndInSpringsOwnPackageAreLimitedOnce() {
        assertThatThrownBy(app.context.getBean(Right.class).left::call).isInstanceOf(RateLimitExceededException.class);
        assertThat(app.http.statuses("/scoped", 3)).containsExactly(200, 200, 429);
        assertThatThrownBy(app.context.getBean(Vets.class)::list).isInstanceOf(RateLimitExceededException.class);
    }

    @Test
    void kotlinsOwnCallIsNotWarnedOf() {
        assertThat(app.weir().engine.warnings().list()).noneMatch(warning -> warning.contains("passes no proxy"));
    }

    @Test
    void aProxyThatIsNotSpringsIsLimitedByItsInterface() {
        assertThat(app.context.getBean(Mapper.class).find()).isEqualTo("row");
        assertThatThrownBy(app.context.getBean(Mapper.class)::find).isInstanceOf(RateLimitExceededException.class);
    }
}
