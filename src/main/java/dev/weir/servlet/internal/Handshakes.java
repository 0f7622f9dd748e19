package dev.weir.servlet.internal;

import dev.weir.caller.internal.Miss;
import dev.weir.internal.support.Text;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Tomcat, and at times Payara, answers a WebSocket handshake in a filter that stands before Weir's automatic one, and
 * nothing can be put between it and the application's filters. So there the early filter applies the {@code filter}
 * stage to a handshake. Any client can make a request look like one: if it goes on to the automatic filter, the charge
 * is undone and the policies are applied as usual.
 */
final class Handshakes {
    private static final Set<String> ANSWERING_FILTERS =
            Set.of("org.apache.tomcat.websocket.server.WsFilter", "org.glassfish.tyrus.servlet.TyrusServletFilter");

    /** Whether the application has filters, one of which may sign a user in. */
    private final boolean hasOwnFilters;

    private Handshakes(boolean hasOwnFilters) {
        this.hasOwnFilters = hasOwnFilters;
    }

    /** Call it before the automatic filter is added: filters that are added in code stand in the order of that. */
    static boolean areAnsweredFirst(ServletContext context) {
        return filtersOf(context).anyMatch(ANSWERING_FILTERS::contains);
    }

    private static Stream<String> filtersOf(ServletContext context) {
        return context.getFilterRegistrations().values().stream()
                .map(FilterRegistration::getClassName)
                .filter(Objects::nonNull);
    }

    static Handshakes in(ServletContext context) {

        return new Handshakes(filtersOf(context)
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

    static boolean looksLikeOne(HttpServletRequest request) {
        return request.getDispatcherType() == DispatcherType.REQUEST && request.getHeader("Sec-WebSocket-Key") != null;
    }

    /** Call it after a handshake was accepted. */
    void accepted(ServletExchange exchange) {
        if (hasOwnFilters && exchange.handshakeCharge != null) {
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
