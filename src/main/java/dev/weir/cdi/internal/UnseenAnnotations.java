package dev.weir.cdi.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.cdi.RateLimited;
import dev.weir.method.internal.LostAnnotations;
import dev.weir.runtime.internal.Application;
import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.annotation.HandlesTypes;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stops a web application in which an annotation would do nothing, because its class is no bean, no bean takes it
 * up, or there is no CDI.
 */
@HandlesTypes({RateLimited.class, RateLimited.List.class})
public final class UnseenAnnotations implements ServletContainerInitializer {
    public UnseenAnnotations() {}

    @Override
    public void onStartup(@Nullable Set<Class<?>> classes, ServletContext context) {
        List<Class<?>> annotated = requireNonNullElse(classes, Set.<Class<?>>of()).stream()
                .filter(type -> !type.getName().startsWith(getClass().getPackageName()) && !type.isAnnotation())
                .filter(type -> !hasAnnotation(type, "Vetoed"))
                .toList();
        if (!annotated.isEmpty() && !Application.IS_RUN_BY_ADDON) {
            // By the time of the listeners, CDI has started on every server.
            context.addListener(new ServletContextListener() {
                @Override
                public void contextInitialized(ServletContextEvent event) {
                    check(annotated, context);
                }
            });
        }
    }

    private static boolean hasAnnotation(Class<?> type, String simpleName) {
        return Stream.of(type.getAnnotations())
                .anyMatch(mark -> mark.annotationType().getSimpleName().equals(simpleName));
    }

    private static void check(List<Class<?>> annotated, ServletContext context) {
        try (Application.Member member = Application.join()) {
            Set<Class<?>> beans = member.weir()
                    .service(Intercepted.class, unused -> new Intercepted(Set.of()))
                    .classes();
            List<String> unseen = annotated.stream()
                    .filter(type -> !Modifier.isAbstract(type.getModifiers())
                            && beans.stream().noneMatch(type::isAssignableFrom))
                    .map(Class::getName)
                    .sorted()
                    .toList();
            List<String> errors = new ArrayList<>();
            if (!unseen.isEmpty()) {
                errors.add("@RateLimited would never fire on " + unseen + ", because CDI does not"
                        + " intercept them. Give each class a scope, such as @ApplicationScoped; for a servlet, use a"
                        + " policy's paths. Tomcat also needs Weld and a WEB-INF/beans.xml.");
            }
            for (Class<?> type : annotated) {
                if (!unseen.contains(type.getName())
                        && LostAnnotations.mentionLimits(type)
                        && beans.stream().noneMatch(type::isAssignableFrom)) {
                    errors.add("@RateLimited on " + type.getName()
                            + " limits nothing, because no bean takes it up. Move it to the class of a bean.");
                } else if (hasAnnotation(type, "ServerEndpoint")
                        && context.getServerInfo().contains("Tomcat")) {
                    errors.add(
                            "@RateLimited does not limit " + type.getName()
                                    + ", because Tomcat does not intercept a WebSocket endpoint. Move it to a bean that the endpoint calls.");
                }
            }
            member.weir().settings.checkStart(errors);
        }
    }
}
