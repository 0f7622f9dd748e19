package dev.weir.method.internal;

import dev.weir.config.internal.SettingName;
import dev.weir.runtime.internal.Application;
import java.util.stream.Stream;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.EnumerablePropertySource;

/**
 * Stops a Spring Boot application that has limits and lacks the starter, where they would do nothing. One that uses only
 * the Java API needs no starter. Boot makes a bean of this class, because the JAR lists it as an auto-configuration.
 */
public final class BootNotice implements SmartInitializingSingleton {
    private final ConfigurableApplicationContext context;

    public BootNotice(ConfigurableApplicationContext context) {
        this.context = context;
    }

    @Override
    public void afterSingletonsInstantiated() {
        if (!Application.HAS_SPRING_STARTER
                && context.getEnvironment().getProperty("ratelimit.enabled", Boolean.class, true)
                && (hasAnnotatedBean() || (Application.running().isEmpty() && hasPaths()))) {
            throw new IllegalStateException(
                    "On Spring Boot, @RateLimited and a policy's paths limit nothing without Weir's"
                            + " starter. Depend on dev.weir:weir-spring-boot-starter.");
        }
    }

    private boolean hasAnnotatedBean() {
        return Stream.of(context.getBeanDefinitionNames())
                .<Class<?>>map(name -> context.getType(name, false))
                .filter(type -> type != null
                        && !type.getName().startsWith("org.springframework.boot.")
                        && LostAnnotations.isTheApplications(type))
                .anyMatch(BootNotice::mentionsLimits);
    }

    /** A library's bean may have methods of types that this application lacks. */
    private static boolean mentionsLimits(Class<?> type) {
        try {
            return LostAnnotations.mentionLimits(type);
        } catch (LinkageError e) {
            return false;
        }
    }

    private boolean hasPaths() {
        return context.getEnvironment().getPropertySources().stream()
                .flatMap(source -> source instanceof EnumerablePropertySource<?> listed
                        ? Stream.of(listed.getPropertyNames())
                        : Stream.empty())
                .flatMap(name -> SettingName.likeliest(name.replaceFirst("\\[\\d+]$", "")).stream())
                .anyMatch(name -> name.setting().equals("paths"));
    }
}
