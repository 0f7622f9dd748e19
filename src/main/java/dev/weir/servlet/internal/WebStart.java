package dev.weir.servlet.internal;

import static java.util.stream.Collectors.joining;

import dev.weir.internal.support.Resources;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.CacheProviders;
import dev.weir.runtime.internal.Weir;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Starts Weir with a web application. The checks are in a listener because some servers initialize filters only at
 * the first request, and a wrong setting must stop the deployment.
 */
public final class WebStart implements ServletContainerInitializer {

    public WebStart() {}

    @Override
    public void onStartup(@Nullable Set<Class<?>> classes, ServletContext context) {
        if (Application.IS_RUN_BY_ADDON) {
            return;
        }
        CacheProviders.hideRedissons(context.getClassLoader());
        EnumSet<DispatcherType> all = EnumSet.allOf(DispatcherType.class);
        add(
                context,
                "dev.weir.early",
                new EarlyFilter(Handshakes.areAnsweredFirst(context)),
                early -> early.addMappingForUrlPatterns(all, false, "/*"));
        register(context, "dev.weir.automatic", new AutomaticFilter(), all);
        add(context, "dev.weir.last", new LastFilter(), last -> {
            // Open Liberty does not take a star for every servlet, and TomEE serves Jakarta REST from a filter.
            if (context.getServerInfo().contains("Liberty")
                    || Resources.hasClass("org.apache.openejb.loader.SystemInstance")) {
                last.addMappingForUrlPatterns(EnumSet.of(DispatcherType.REQUEST), true, "/*");
            } else {
                last.addMappingForServletNames(EnumSet.of(DispatcherType.REQUEST), true, "*");
            }
        });
        // A listener that is added in code may not look at registrations, so they are read now.
        List<DeclaredFilter> declared = DeclaredFilter.filtersOf(context);
        context.addListener(new ServletContextListener() {
            private @Nullable FilterCore held;

            @Override
            public void contextInitialized(ServletContextEvent event) {
                held = FilterCore.open(
                        false,
                        declared.stream()
                                .map(DeclaredFilter::policies)
                                .filter(Objects::nonNull)
                                .collect(joining(",")));
                try {
                    WebCheck.run(Application.weir(), declared, context);
                } catch (IllegalArgumentException e) {
                    // Not every container tells a listener that failed that the application has ended.
                    held.close();
                    throw e;
                }
            }

            @Override
            public void contextDestroyed(ServletContextEvent event) {
                if (held != null) {
                    held.close();
                }
            }
        });
    }

    /** For an adapter whose own filter does not stand down for a declared one. */
    public static void check(Weir weir, ServletContext context) {
        WebCheck.run(
                weir, weir.settings.fixed().autoRegister() ? List.of() : DeclaredFilter.filtersOf(context), context);
    }

    /** Maps a filter to {@code /*}, after those that the application declares. */
    public static void register(
            ServletContext context, String name, Filter filter, EnumSet<DispatcherType> dispatches) {
        add(context, name, filter, added -> added.addMappingForUrlPatterns(dispatches, true, "/*"));
    }

    private static void add(ServletContext context, String name, Filter filter, Consumer<FilterRegistration> map) {
        FilterRegistration.Dynamic registration = context.addFilter(name, filter);
        if (registration != null) {
            registration.setAsyncSupported(true);
            map.accept(registration);
        }
    }
}
