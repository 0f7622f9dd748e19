package dev.weir.checks;

import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.Weir;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.firewall.FirewalledRequest;
import org.springframework.security.web.firewall.HttpFirewall;

/** A Boot application of a few beans on a real server, with Weir's settings in a map that a test can change. */
final class SmallApp implements AutoCloseable {
    final Map<String, Object> settings = new ConcurrentHashMap<>();
    final ConfigurableApplicationContext context;
    final Http http;

    @EnableAutoConfiguration
    static class Open {
        @Bean
        SecurityFilterChain open(HttpSecurity http) throws Exception {
            return http.csrf(AbstractHttpConfigurer::disable).build();
        }

        /** Without Spring Security's firewall, as in an application that has no Spring Security. */
        @Bean
        HttpFirewall firewall() {
            return new HttpFirewall() {
                @Override
                public FirewalledRequest getFirewalledRequest(HttpServletRequest request) {
                    return new FirewalledRequest(request) {
                        @Override
                        public void reset() {}
                    };
                }

                @Override
                public HttpServletResponse getFirewalledResponse(HttpServletResponse response) {
                    return response;
                }
            };
        }
    }

    /** {@code lines} are settings, or with a name in upper case environment variables. */
    SmallApp(Class<?> beans, String... lines) {
        int port = Local.freePort();
        Map<String, Object> variables = new HashMap<>();
        Stream.concat(
                        Stream.of(
                                "server.address=" + Local.HOST,
                                "server.port=" + port,
                                "spring.config.name=none",
                                "spring.sql.init.mode=never",
                                "spring.main.banner-mode=off",
                                "server.shutdown=immediate"),
                        Stream.of(lines))
                .map(line -> line.split("=", 2))
                .forEach(parts -> (parts[0].matches("[A-Z_0-9]+") ? variables : settings).put(parts[0], parts[1]));
        StandardEnvironment environment = new StandardEnvironment();
        environment.getPropertySources().addFirst(new MapPropertySource("test", settings));
        environment
                .getPropertySources()
                .replace("systemEnvironment", new SystemEnvironmentPropertySource("systemEnvironment", variables));
        this.context = new SpringApplicationBuilder(Open.class, beans)
                .environment(environment)
                .run();
        this.http = new Http("http://" + Local.HOST + ":" + port);
    }

    Weir weir() {
        return context.getBean(Application.Member.class).weir();
    }

    @Override
    public void close() {
        context.close();
    }
}
