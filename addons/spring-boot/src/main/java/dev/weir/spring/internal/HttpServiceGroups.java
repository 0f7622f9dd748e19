package dev.weir.spring.internal;

import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.restclient.RestClientCustomizer;
import org.springframework.boot.webclient.WebClientCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Boot 4 builds the clients of {@code @ImportHttpServices} from builders that are no beans, and only customizers reach
 * those.
 */
@Configuration(proxyBeanMethods = false)
class HttpServiceGroups {
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(RestClientCustomizer.class)
    static class Blocking {
        @Bean
        RestClientCustomizer weirRestClientCustomizer(LimitedClients clients) {
            return clients::limit;
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(WebClientCustomizer.class)
    static class Reactive {
        @Bean
        WebClientCustomizer weirWebClientCustomizer(LimitedClients clients) {
            return clients::limit;
        }
    }
}
