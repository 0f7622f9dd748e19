package dev.weir.spring.internal;

import dev.weir.config.internal.SettingName;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.support.Resources;
import dev.weir.runtime.internal.Application;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.util.function.SingletonSupplier;

/**
 * Adds the limits to the beans that are Spring's HTTP clients or their builders, where the settings have {@code urls}.
 */
final class LimitedClients implements BeanPostProcessor {
    private final List<UnaryOperator<Object>> kinds = new ArrayList<>();

    LimitedClients(ConfigurableEnvironment environment, ObjectProvider<Application.Member> member) {
        Supplier<Engine> engine = SingletonSupplier.of(() -> member.getObject().weir().engine);
        // An interceptor has RestClient buffer each request's body, so an application without urls gets none.
        boolean hasUrls = environment.getProperty("ratelimit.enabled", Boolean.class, true)
                && EnvironmentSources.of(environment, List.of()).entries().stream()
                        .flatMap(entry -> SettingName.likeliest(entry.name()).stream())
                        .anyMatch(name -> name.setting().equals("urls"));
        if (hasUrls && Resources.hasClass("org.springframework.web.client.RestClient")) {
            kinds.add(new BlockingClients(engine)::limit);
        }
        if (hasUrls && Resources.hasClass("org.springframework.web.reactive.function.client.WebClient")) {
            kinds.add(new ReactiveClients(engine)::limit);
        }
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        return limit(bean);
    }

    /** A builder is changed in place. A client may be replaced. */
    Object limit(Object client) {
        Object limited = client;
        for (UnaryOperator<Object> kind : kinds) {
            limited = kind.apply(limited);
        }
        return limited;
    }
}
