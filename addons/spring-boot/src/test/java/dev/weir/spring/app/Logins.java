package dev.weir.spring.app;

import dev.weir.caller.Caller;
import dev.weir.caller.KeyResolver;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.http.ResponseEntity;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.ProviderManager;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.authentication.dao.DaoAuthenticationProvider;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.oauth2.core.DefaultOAuth2AuthenticatedPrincipal;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The shop's other ways to sign in. Any name has the password "right". */
@Configuration(proxyBeanMethods = false)
public class Logins {
    private static final Map<String, AtomicInteger> CHECKS = new ConcurrentHashMap<>();

    /** Made by hand, as Spring Security's manual shows, so it publishes no events. */
    static AuthenticationManager newManager() {
        DaoAuthenticationProvider provider = new DaoAuthenticationProvider(name -> {
            CHECKS.computeIfAbsent(name, unused -> new AtomicInteger()).incrementAndGet();
            LockSupport.parkNanos(30_000_000);
            return User.withUsername(name).password("{noop}right").build();
        });
        return new ProviderManager(provider);
    }

    private static HttpSecurity open(HttpSecurity http, String path) throws Exception {
        return http.securityMatcher(path)
                .csrf(AbstractHttpConfigurer::disable)
                .authorizeHttpRequests(paths -> paths.anyRequest().permitAll());
    }

    private static SecurityFilterChain form(HttpSecurity http, String folder) throws Exception {
        return open(http, folder + "/**")
                .formLogin(form -> form.loginProcessingUrl(folder + "/login"))
                .build();
    }

    /** The stock form login, whose manager Spring Security builds. */
    @Bean
    @Order(1)
    SecurityFilterChain stock(HttpSecurity http) throws Exception {
        return form(
                http.authenticationProvider(
                        ((ProviderManager) newManager()).getProviders().get(0)),
                "/stock");
    }

    @Bean
    @Order(1)
    SecurityFilterChain plain(HttpSecurity http) throws Exception {
        return form(http.authenticationManager(newManager()), "/plain");
    }

    @Bean
    @Order(1)
    SecurityFilterChain resolved(HttpSecurity http) throws Exception {
        return form(http.authenticationManager(newManager()), "/resolved");
    }

    @Bean
    KeyResolver account() {
        return new KeyResolver() {
            @Override
            public String name() {
                return "account";
            }

            @Override
            public Optional<String> resolve(Caller caller) {
                return caller.param("username").map(name -> name.toLowerCase(Locale.ROOT));
            }
        };
    }

    @Bean
    @Order(1)
    SecurityFilterChain early(HttpSecurity http) throws Exception {
        return form(http.authenticationManager(newManager()), "/early");
    }

    @Bean
    @Order(1)
    SecurityFilterChain redirect(HttpSecurity http) throws Exception {
        return form(http.authenticationManager(newManager()), "/redirect");
    }

    @Bean
    @Order(1)
    SecurityFilterChain basic(HttpSecurity http) throws Exception {
        return open(http, "/basic/**")
                .authenticationManager(newManager())
                .httpBasic(Customizer.withDefaults())
                .build();
    }

    /** A token is a tenant and a plan, such as "acme.pro". */
    private static Map<String, Object> claimsOf(String token) {
        return Map.of("sub", "someone", "tenant", token.split("\\.", -1)[0], "plan", token.split("\\.", -1)[1]);
    }

    @Bean
    @Order(1)
    SecurityFilterChain jwt(HttpSecurity http) throws Exception {
        return open(http, "/jwt/**")
                .oauth2ResourceServer(server -> server.jwt(jwt -> jwt.decoder(token -> Jwt.withTokenValue(token)
                        .header("alg", "none")
                        .claims(claims -> claims.putAll(claimsOf(token)))
                        .build())))
                .build();
    }

    @Bean
    @Order(1)
    SecurityFilterChain opaque(HttpSecurity http) throws Exception {
        return open(http, "/opaque/**")
                .oauth2ResourceServer(server -> server.opaqueToken(opaque -> opaque.introspector(
                        token -> new DefaultOAuth2AuthenticatedPrincipal(claimsOf(token), List.of()))))
                .build();
    }

    @Bean
    AuthenticationManager jsonManager() {
        return newManager();
    }

    public record Credentials(String username, String password) {}

    @RestController
    public static class LoginRoutes {
        private final AuthenticationManager manager;

        LoginRoutes(AuthenticationManager manager) {
            this.manager = manager;
        }

        @GetMapping("/checks")
        public String checks(@RequestParam("user") String user) {
            return CHECKS.getOrDefault(user, new AtomicInteger()).toString();
        }

        /** The shop's catch-all turns a wrong password into a 500. */
        @PostMapping("/basic/json")
        public String json(@RequestBody Credentials tried) {
            return manager.authenticate(
                            UsernamePasswordAuthenticationToken.unauthenticated(tried.username(), tried.password()))
                    .getName();
        }

        @PostMapping("/basic/thrown")
        public String thrown() {
            throw new BadCredentialsException("wrong");
        }

        @GetMapping({
            "/basic/page",
            "/basic/address/page",
            "/jwt/tenant",
            "/jwt/plan",
            "/opaque/tenant",
            "/routes/{id}",
            "/routes/latest"
        })
        public String page() {
            return "ok";
        }

        @GetMapping("/basic/address/missing")
        public ResponseEntity<String> missing() {
            return ResponseEntity.notFound().build();
        }
    }
}
