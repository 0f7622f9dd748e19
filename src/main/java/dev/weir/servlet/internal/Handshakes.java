package dev.weir.servlet.internal;

import dev.weir.caller.internal.Miss;
import dev.weir.internal.support.Text;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tomcat and Payara answer a WebSocket handshake in a filter that stands before Weir's automatic one, and nothing can be
 * put between it and the application's filters. So there the early filter applies the {@code filter} stage to a
 * handshake. Any client can make a request look like one: if it goes on to the automatic filter, the charge is undone
 * and the policies are applied as usual.
 */
final class Handshakes {
    private static final Set<String> ANSWERING_FILTERS =
            Set.of("org.apache.tomcat.websocket.server.WsFilter", "org.glassfish.tyrus.servlet.TyrusServletFilter");

    /** Whether the application has filters, one of which may sign a user in. */
    private final boolean hasOwnFilters;
    /** Payara orders its filters one way or the other, which only a real handshake shows. */
    private volatile boolean reachAutomaticFilter;

    private Handshakes(boolean hasOwnFilters) {
        this.hasOwnFilters = hasOwnFilters;
    }

    /** Null where handshakes reach the {@code filter} stage by themselves. */
    static @Nullable Handshakes in(ServletContext context) {
        List<String> filters = context.getFilterRegistrations().values().stream()
                .map(FilterRegistration::getClassName)
                .filter(Objects::nonNull)
                .toList();
        if (filters.stream().noneMatch(ANSWERING_FILTERS::contains) || !AutomaticFilter.appliesPaths(context)) {
            return null;
        }

        return new Handshakes(filters.stream()
                .filter(name -> !ANSWERING_FILTERS.contains(name) && !name.matches("dev\\.weir\\.\\w+\\.internal\\..*"))
                .anyMatch(name -> isInWar(name, context.getClassLoader())));
    }

    private static boolean isInWar(String className, ClassLoader war) {
        try {
            return war.equals(Class.forName(className, false, war).getClassLoader());
        } catch (ClassNotFoundException | LinkageError e) {
            return false;
        }
    }

    boolean mayGoUnseen(HttpServletRequest request) {
        return !reachAutomaticFilter
                && request.getDispatcherType() == DispatcherType.REQUEST
                && request.getHeader("Sec-WebSocket-Key") != null;
    }

    /** Call it after a handshake was accepted. */
    void accepted(ServletExchange exchange) {
        if (exchange.reachedFilterStage) {
            reachAutomaticFilter = true;
        } else if (hasOwnFilters) {
            for (Miss miss : exchange.misses()) {
                exchange.weir
                        .engine
                        .warnings()
                        .add(
                                miss.policy() + " handshake",
                                () -> "policy " + Text.quote(miss.policy())
                                        + " met a WebSocket handshake without " + miss.what()
                                        + ". On this server Weir sees a handshake before"
                                        + " your filters do. If one of them supplies that, declare RateLimitFilter after it.");
            }
        }
    }
}
