package dev.weir.stacks.app;

import jakarta.servlet.http.HttpServletRequest;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;

@RestController
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
class OnTomcat {
    @Bean
    static SecurityFilterChain signIn(HttpSecurity http, Passwords passwords) {
        return http.authenticationManager(passwords::check)
                .csrf(csrf -> csrf.disable())
                .httpBasic(Customizer.withDefaults())
                .formLogin(Customizer.withDefaults())
                .build();
    }

    @GetMapping(path = "/stream", produces = "text/event-stream")
    Flux<String> stream(HttpServletRequest request) {
        return Routes.ticks().doFinally(signal -> request.setAttribute("tokens", 7));
    }
}
