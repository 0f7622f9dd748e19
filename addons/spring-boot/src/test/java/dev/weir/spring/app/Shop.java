package dev.weir.spring.app;

import dev.weir.RateLimiter;
import dev.weir.caller.Caller;
import dev.weir.caller.KeyResolver;
import dev.weir.cdi.RateLimited;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.stereotype.Service;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.request.async.DeferredResult;

/** An application as a user of Spring Boot would write it. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableAsync
public class Shop {
    public static void main(String[] arguments) {
        SpringApplication.run(Shop.class, arguments);
    }

    @Bean
    SecurityFilterChain security(HttpSecurity http, UserDetailsService users) throws Exception {
        return http.userDetailsService(users)
                .httpBasic(Customizer.withDefaults())
                .authorizeHttpRequests(paths -> paths.requestMatchers("/account/**")
                        .authenticated()
                        .anyRequest()
                        .permitAll())
                .build();
    }

    @Bean
    UserDetailsService users() {
        return new InMemoryUserDetailsManager(Stream.of("alice", "bob", "operator")
                .map(name -> User.withUsername(name)
                        .password("{noop}secret")
                        .roles(name)
                        .build())
                .toList());
    }

    /** Weir needs it to start, and it needs the limiter. */
    @Bean
    KeyResolver tenant(RateLimiter limiter) {
        return new KeyResolver() {
            @Override
            public String name() {
                return "tenant";
            }

            @Override
            public Optional<String> resolve(Caller caller) {
                return caller.header("X-Tenant");
            }
        };
    }

    @RestControllerAdvice
    public static class Errors {
        @ExceptionHandler(Exception.class)
        ResponseEntity<String> anything(Exception thrown) {
            return ResponseEntity.status(thrown instanceof NoSuchElementException ? 404 : 500)
                    .body("caught " + thrown);
        }
    }

    @Service
    public static class Mailer {
        @RateLimited(value = "mail", rate = "1/h", key = "user")
        public String send() {
            return "sent";
        }

        public String sendTwice() {
            return send() + send();
        }
    }

    @Service
    public static class Jobs {
        private final Mailer mailer;

        Jobs(Mailer mailer) {
            this.mailer = mailer;
        }

        @Async
        public CompletableFuture<String> mailLater() {
            return CompletableFuture.completedFuture(mailer.send());
        }
    }

    @RestController
    public static class Routes {
        private final Jobs jobs;
        private final StringRedisTemplate redis;
        private final RateLimiter limiter;
        private final MeterRegistry meters;

        Routes(Jobs jobs, StringRedisTemplate redis, RateLimiter limiter, MeterRegistry meters) {
            this.jobs = jobs;
            this.redis = redis;
            this.limiter = limiter;
            this.meters = meters;
        }

        @GetMapping({"/open", "/api/search", "/account/orders", "/account/login", "/a", "/b"})
        public String plain() {
            return "ok";
        }

        @GetMapping("/annotated")
        @RateLimited(rate = "1/h", key = "tenant")
        public String annotated() {
            return "ok";
        }

        @GetMapping("/future")
        @RateLimited(rate = "1/h")
        public CompletableFuture<String> future() {
            return CompletableFuture.supplyAsync(() -> "ok");
        }

        @GetMapping("/deferred")
        @RateLimited(value = "deferred", maxConcurrent = 1)
        public DeferredResult<String> deferred(@RequestParam("millis") long millis) {
            DeferredResult<String> result = new DeferredResult<>();
            CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS).execute(() -> result.setResult("ok"));
            return result;
        }

        @GetMapping("/account/mail")
        public CompletableFuture<String> mail() {
            return jobs.mailLater();
        }

        @GetMapping("/missing")
        @RateLimited(value = "missing", rate = "1/h")
        public String missing() {
            throw new NoSuchElementException();
        }

        @GetMapping("/own")
        public Map<String, Object> own() {
            Map<String, Object> facts = new TreeMap<>();
            facts.put("nothing", null);
            facts.put("redis", redis.opsForValue().increment(UUID.randomUUID().toString()));
            facts.put("java", limiter.tryAcquire("mail", "code").allowed());
            facts.put("meters", !meters.find("ratelimit.decisions").meters().isEmpty());
            return facts;
        }
    }
}
