package dev.weir.spring.internal;

import dev.weir.RateLimiter;
import dev.weir.caller.KeyResolver;
import dev.weir.config.internal.ConfigEntry;
import dev.weir.config.internal.PartialSettings;
import dev.weir.internal.support.Text;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.Weir;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.target.AbstractLazyCreationTargetSource;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;

/** Starts a Weir for an application context, with that context's settings, annotations and beans. */
@AutoConfiguration
@Import({
    ServletConfiguration.class,
    FluxConfiguration.class,
    SecurityConfiguration.class,
    HealthConfiguration.class,
    HttpServiceGroups.class
})
public class WeirAutoConfiguration {
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static LimitedBeans weirLimitedBeans(Environment environment) {
        return new LimitedBeans(environment);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static CallerCarrier weirCallerCarrier() {
        return new CallerCarrier();
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static LimitedClients weirLimitedClients(
            ConfigurableEnvironment environment, ObjectProvider<Application.Member> member) {
        return new LimitedClients(environment, member);
    }

    @Bean
    SpringRedis weirSpringRedis(ApplicationContext context) {
        return new SpringRedis(context.getEnvironment(), context);
    }

    /** A test's slice, such as {@code @WebMvcTest}, names its own auto-configurations. */
    static boolean isSlice(Environment environment) {
        return !environment.getProperty(EnableAutoConfiguration.ENABLED_OVERRIDE_PROPERTY, Boolean.class, true);
    }

    /** Lazy, so that only an application which counts in a database has Weir wait for its migrations. */
    @Bean
    @Lazy
    @DependsOnDatabaseInitialization
    static SpringComponents.AfterMigrations weirAfterMigrations() {
        return new SpringComponents.AfterMigrations();
    }

    /** Never lazy, so that a wrong setting stops the start. */
    @Bean
    @Lazy(false)
    Application.Member weir(ConfigurableEnvironment environment, ListableBeanFactory beans, LimitedBeans limited) {
        SpringComponents components = new SpringComponents(beans, isSlice(environment));
        return Application.adopt(limited.start(annotations -> {
            List<ConfigEntry> above = !components.isSlice()
                    ? List.of()
                    : PartialSettings.above(
                            EnvironmentSources.of(environment, List.of()).entries(),
                            annotations,
                            components.all(KeyResolver.class).stream()
                                    .map(resolver -> Text.canonical(resolver.name()))
                                    .collect(Collectors.toSet()));
            Weir weir = Weir.start(EnvironmentSources.of(environment, above), components, annotations);
            if (SpringMvc.HAS_REACTOR) {
                weir.engine.settlements.isEventLoop = Reactors::isEventLoop;
            }
            return weir;
        }));
    }

    @Bean
    SmartInitializingSingleton weirStartCheck(
            ObjectProvider<Application.Member> member, ApplicationContext context, LimitedBeans limited) {
        return () -> {
            Weir weir = member.getObject().weir();
            Set<Class<?>> beans = limited.classes();
            // A test's class path has the other tests' classes on it, which are no beans here.
            boolean isTest = context.getBeanProvider(MovableLimits.class).getIfAvailable() != null;
            List<String> errors =
                    new ArrayList<>(isTest ? List.of() : UnreachedAnnotations.outsideBeans(context, beans));
            beans.forEach(bean -> UnreachedAnnotations.calledFromWithin(bean).forEach(weir.engine.warnings()::add));

            weir.settings.checkStart(errors);
        };
    }

    /** A proxy, because Weir needs the listeners and resolvers to start, and they may need this bean. */
    @Bean(destroyMethod = "")
    @ConditionalOnMissingBean
    RateLimiter rateLimiter(ObjectProvider<Application.Member> member) {
        return ProxyFactory.getProxy(RateLimiter.class, new AbstractLazyCreationTargetSource() {
            @Override
            protected Object createObject() {
                return member.getObject().weir().limiter;
            }
        });
    }
}
