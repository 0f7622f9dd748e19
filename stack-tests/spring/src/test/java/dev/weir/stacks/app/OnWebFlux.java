package dev.weir.stacks.app;

import dev.weir.testing.Local;
import java.time.Duration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.restclient.RestTemplateBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

@SuppressWarnings("removal") // Many applications still use RestTemplate.
@RestController
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
class OnWebFlux {
    @Bean
    static SecurityWebFilterChain signIn(ServerHttpSecurity http, Passwords passwords) {
        return http.authenticationManager(tried ->
                        Mono.fromSupplier(() -> passwords.check(tried)).subscribeOn(Schedulers.boundedElastic()))
                .csrf(csrf -> csrf.disable())
                .httpBasic(Customizer.withDefaults())
                .formLogin(Customizer.withDefaults())
                .build();
    }

    @GetMapping(path = "/stream", produces = "text/event-stream")
    Flux<String> stream(ServerWebExchange web) {
        return Routes.ticks().doFinally(signal -> web.getAttributes().put("tokens", 7));
    }

    /** Boot offers these two only to an application that may block. */
    @Bean
    static RestClient.Builder restClients() {
        return RestClient.builder();
    }

    @Bean
    static RestTemplateBuilder restTemplates() {
        return new RestTemplateBuilder();
    }

    @GetMapping("/hang")
    Mono<String> hang(ServerWebExchange web) {
        web.getAttributes().put("tokens", 7);
        return Mono.never();
    }

    /** It shows that BlockHound is watching. */
    @GetMapping("/block")
    String blockOnPurpose() {
        Local.sleep(Duration.ZERO);
        return "ok";
    }
}
