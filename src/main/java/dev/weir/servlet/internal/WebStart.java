package dev.weir.servlet.internal;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.weir.caller.internal.Request;
import dev.weir.config.internal.PolicySettings;
import dev.weir.config.internal.Stage;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.support.Resources;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.Warnings;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.LiveSettings;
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
    private static final String MISPLACED_FILE = "/META-INF/microprofile-config.properties";

    public WebStart() {}

    @Override
    public void onStartup(@Nullable Set<Class<?>> classes, ServletContext context) {
        if (Application.HAS_SPRING_STARTER) {
            return;
        }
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
                Weir weir = Application.weir();
                advise(weir.settings, weir.engine.warnings(), declared, context);
                try {
                    weir.settings.refuseWarningsIfStrict();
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
    public static void advise(Weir weir, ServletContext context) {
        boolean automatic = weir.settings.fixed().autoRegister();
        advise(
                weir.settings,
                weir.engine.warnings(),
                automatic ? List.of() : DeclaredFilter.filtersOf(context),
                context);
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

    private static void advise(
            LiveSettings settings, Warnings warnings, List<DeclaredFilter> declared, ServletContext context) {
        List<PolicySettings> policies = settings.active().settings.policies();
        if (requireNonNullElse(context.getResourcePaths("/META-INF/"), Set.of()).contains(MISPLACED_FILE)
                && Thread.currentThread().getContextClassLoader().getResource(MISPLACED_FILE.substring(1)) == null) {
            warnings.add("this server may not read " + MISPLACED_FILE
                    + " from the top of the WAR. Move it to src/main/resources/META-INF.");
        }
        boolean automatic = declared.isEmpty() && settings.fixed().autoRegister();
        for (PolicySettings policy : policies) {
            if (!Request.HAS_JWT && policy.definition().key().alwaysNeeds(KeySource.CLAIM)) {
                warnings.add("policy " + Text.quote(policy.definition().name())
                        + " counts by a claim, and this application has no MicroProfile JWT."
                        + " Have your own filter put the value in a request attribute, and count by that.");
            }
            for (PathPattern path : policy.paths()) {
                String subject = "the path " + Text.quote(path.text()) + " of policy "
                        + Text.quote(policy.definition().name());
                if (policy.stage() == Stage.FILTER
                        && !automatic
                        && declared.stream().noneMatch(filter -> filter.sees(path))) {
                    warnings.add(
                            subject
                                    + " is not all within a declared RateLimitFilter's mapping, and what is outside is not limited. Map the filter to /*.");
                } else if (!path.segments().isEmpty()
                        && context.getContextPath().equals("/" + path.segments().get(0))) {
                    warnings.add(subject + " begins with the context path. Paths are matched without it.");
                }
            }
        }
    }
}
