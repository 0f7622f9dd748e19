package dev.weir.cdi.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.cdi.RateLimited;
import dev.weir.runtime.internal.Application;
import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.annotation.HandlesTypes;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stops a web application in which an annotation would do nothing, because its class is no bean or there is no CDI. */
@HandlesTypes({RateLimited.class, RateLimited.List.class})
public final class UnseenAnnotations implements ServletContainerInitializer {
    public UnseenAnnotations() {}

    @Override
    public void onStartup(@Nullable Set<Class<?>> classes, ServletContext context) {
        List<Class<?>> annotated = requireNonNullElse(classes, Set.<Class<?>>of()).stream()
                .filter(type -> !type.getName().startsWith(getClass().getPackageName())
                        && !Modifier.isAbstract(type.getModifiers()))
                .filter(type -> Stream.of(type.getAnnotations())
                        .noneMatch(mark -> mark.annotationType().getSimpleName().equals("Vetoed")))
                .toList();
        if (!annotated.isEmpty()) {
            // By the time of the listeners, CDI has started on every server.
            context.addListener(new ServletContextListener() {
                @Override
                public void contextInitialized(ServletContextEvent event) {
                    check(annotated);
                }
            });
        }
    }

    private static void check(List<Class<?>> annotated) {
        try (Application.Member member = Application.join()) {
            Set<Class<?>> beans = member.weir()
                    .service(Intercepted.class, unused -> new Intercepted(Set.of()))
                    .classes();
            List<String> unseen = annotated.stream()
                    .filter(type -> beans.stream().noneMatch(type::isAssignableFrom))
                    .map(Class::getName)
                    .sorted()
                    .toList();
            if (!unseen.isEmpty()) {
                throw new IllegalStateException("@RateLimited would never fire on " + unseen + ", because CDI does not"
                        + " intercept them. Give each class a scope, such as @ApplicationScoped; for a servlet, use a"
                        + " policy's paths. Tomcat also needs Weld and a WEB-INF/beans.xml.");
            }
        }
    }
}
