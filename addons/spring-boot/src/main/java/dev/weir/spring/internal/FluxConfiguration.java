package dev.weir.spring.internal;

import dev.weir.internal.support.Text;
import dev.weir.method.internal.BeanLimits;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.Weir;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.result.method.RequestMappingInfoHandlerMapping;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerAdapter;

/** Puts Weir's filters around Spring Security and the application's own, on WebFlux and Spring Cloud Gateway. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
class FluxConfiguration {
    private static final Pattern GATEWAY_PREDICATE =
            Pattern.compile("spring\\.cloud\\.gateway\\..*routes\\[\\d+]\\.predicates\\[\\d+]");

    @Bean
    FluxAnswers weirFluxAnswers(ObjectProvider<HandlerMapping> mappings) {
        return new FluxAnswers(mappings);
    }

    @Bean
    FluxArrivals weirFluxArrivals(Application.Member member) {
        return new FluxArrivals(member.weir());
    }

    @Bean
    FirstWebFilter weirFirstWebFilter(
            Application.Member member, FluxAnswers answers, ObjectProvider<ServerCodecConfigurer> codecs) {
        return new FirstWebFilter(
                member.weir(), answers, SingletonSupplier.of(() -> codecs.getIfUnique(ServerCodecConfigurer::create)));
    }

    @Bean
    LastWebFilter weirLastWebFilter(FluxAnswers answers) {
        return new LastWebFilter(answers);
    }

    @Bean
    FluxRefusals weirFluxRefusals(FluxAnswers answers, ListableBeanFactory beans) {
        return new FluxRefusals(answers, beans);
    }

    @Bean
    PrepayingAdapter weirPrepayingAdapter(LimitedBeans limited, ObjectProvider<RequestMappingHandlerAdapter> usual) {
        return new PrepayingAdapter(limited, usual);
    }

    @Bean
    DisposableBean weirReactorCallers(Application.Member member, LimitedBeans limited) {
        boolean isNeeded = member.weir().settings.active().settings.enabled()
                && limited.classes().stream()
                        .flatMap(type -> limited.limitsOf(type).stream())
                        .flatMap(BeanLimits::methods)
                        .anyMatch(method -> !LimitAdvice.isReactive(method));
        Runnable stop = isNeeded ? ReactorCallers.follow() : () -> {};
        return stop::run;
    }

    @Bean
    SmartInitializingSingleton weirFluxRoutes(
            Application.Member member,
            ConfigurableEnvironment environment,
            ObjectProvider<RequestMappingInfoHandlerMapping> mappings) {
        Weir weir = member.weir();
        return () -> {
            mappings.stream()
                    .flatMap(mapping -> mapping.getHandlerMethods().keySet().stream())
                    .forEach(route -> {
                        Set<String> methods = route.getMethodsCondition().getMethods().stream()
                                .map(Enum::name)
                                .collect(Collectors.toSet());
                        route.getPatternsCondition()
                                .getPatterns()
                                .forEach(pattern -> weir.routes.add(methods, pattern.getPatternString()));
                    });
            gatewayPaths(environment).forEach(path -> weir.routes.add(Set.of(), path));
            weir.settings.checkStart(new ServedPaths(weir, environment, "spring.webflux.base-path", "").faults());
        };
    }

    private static Stream<String> gatewayPaths(ConfigurableEnvironment environment) {
        return environment.getPropertySources().stream()
                .flatMap(source -> source instanceof EnumerablePropertySource<?> listed
                        ? Stream.of(listed.getPropertyNames())
                        : Stream.empty())
                .filter(GATEWAY_PREDICATE.asMatchPredicate())
                .map(name -> environment.getProperty(name, ""))
                .filter(predicate -> predicate.startsWith("Path="))
                .flatMap(predicate -> Text.items(predicate.substring("Path=".length())).stream());
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(SecurityWebFilterChain.class)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static class Security {
        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static ReactivePasswordChecks weirReactivePasswordChecks() {
            return new ReactivePasswordChecks();
        }
    }
}
