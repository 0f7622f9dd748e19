package dev.weir.spring.internal;

import dev.weir.RateLimiter;
import dev.weir.caller.internal.CurrentRequest;
import dev.weir.internal.support.Text;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.Weir;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.target.AbstractLazyCreationTargetSource;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.task.TaskDecorator;
import org.springframework.util.ClassUtils;

/** Starts a Weir for an application context, with that context's settings, annotations and beans. */
@AutoConfiguration
@Import({ServletConfiguration.class, SecurityConfiguration.class})
public class WeirAutoConfiguration {
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static LimitedBeans weirLimitedBeans() {
        return new LimitedBeans();
    }

    /** Never lazy, so that a wrong setting stops the start. */
    @Bean
    @Lazy(false)
    Application.Member weir(ConfigurableEnvironment environment, ListableBeanFactory beans, LimitedBeans limited) {
        Weir weir = limited.start(annotations ->
                Weir.start(EnvironmentSources.of(environment), new SpringComponents(beans), annotations));
        return Application.adopt(weir);
    }

    @Bean
    SmartInitializingSingleton weirStartCheck(
            ObjectProvider<Application.Member> member, ApplicationContext context, LimitedBeans limited) {
        return () -> {
            Weir weir = member.getObject().weir();
            Set<Class<?>> beans = limited.classes();
            List<String> errors = new ArrayList<>(UnreachedAnnotations.outsideBeans(context, beans));
            beans.forEach(bean -> UnreachedAnnotations.calledFromWithin(bean).forEach(weir.engine.warnings()::add));
            // A job or a test that runs with no web server has no request to limit.
            if (ClassUtils.getAllInterfacesAsSet(context).stream()
                    .anyMatch(type -> type.getSimpleName().endsWith("ReactiveWebApplicationContext"))) {
                weir.settings.active().settings.policiesInForce().stream()
                        .filter(policy -> !policy.paths().isEmpty())
                        .forEach(
                                policy -> errors.add(
                                        "policy "
                                                + Text.quote(policy.definition().name())
                                                + " limits no path, because this application has no servlet container. On WebFlux, call RateLimiter.acquireAsync."));
            }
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

    /** Takes the caller along to Boot's own executor, which runs {@code @Async} methods and MVC's {@code Callable}s. */
    @Bean
    @ConditionalOnMissingBean
    TaskDecorator weirTaskDecorator() {
        return task -> CurrentRequest.bind(CurrentRequest.carried(), task);
    }
}
