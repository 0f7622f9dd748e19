package dev.weir.gateway;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cloud.gateway.filter.ratelimit.KeyResolver;
import org.springframework.context.annotation.Bean;
import reactor.core.publisher.Mono;

/** Spring Cloud Gateway. The benchmark gives it its route and its limiter. */
@SpringBootApplication
public class Gateway {
    public static void main(String[] arguments) {
        SpringApplication.run(Gateway.class, arguments);
    }

    /** The key for Gateway's own limiter. */
    @Bean
    KeyResolver caller() {
        return web -> Mono.justOrEmpty(web.getRequest().getHeaders().getFirst("X-Caller"));
    }
}
