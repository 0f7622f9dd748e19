package dev.weir.servlet.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;
import static java.util.Objects.requireNonNullElse;

import dev.weir.caller.internal.Arrival;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import java.lang.System.Logger.Level;
import java.lang.reflect.Method;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Looks past what a server or Spring has made of the forwarded headers, to the connection's real peer. */
public final class Arrivals {
    /** The attribute in which an adapter leaves a {@link BeforeValve}. */
    public static final String ATTRIBUTE = BeforeValve.class.getName();

    private static final String SPRINGS_WRAPPER =
            "org.springframework.web.filter.ForwardedHeaderFilter$ForwardedHeaderExtractingRequest";

    /** What Tomcat's {@code RemoteIpValve} is about to overwrite: the peer, and the lines of one header. */
    public record BeforeValve(String peer, String header, List<String> lines) {}

    private Arrivals() {}

    /** Null also if a filter of the application's has supplied an address, which then stands. */
    static @Nullable Arrival of(HttpServletRequest request, String header) {
        ServletRequest inner = request;
        ServletRequest ofSpring = null;
        for (; inner instanceof ServletRequestWrapper wrapper; inner = wrapper.getRequest()) {
            ofSpring = wrapper.getClass().getName().equals(SPRINGS_WRAPPER) ? wrapper : ofSpring;
        }
        if (!(inner instanceof HttpServletRequest raw)) {
            return null;
        }
        Arrival arrival = pastServer(raw, header, ofSpring != null);
        return arrival != null
                        && Objects.equals(
                                request.getRemoteAddr(),
                                requireNonNullElse(ofSpring, inner).getRemoteAddr())
                ? arrival
                : null;
    }

    private static @Nullable Arrival pastServer(HttpServletRequest raw, String header, boolean isReplacedBySpring) {
        if (raw.getAttribute(ATTRIBUTE) instanceof BeforeValve before) {
            return new Arrival(
                    before.peer,
                    before.header.equalsIgnoreCase(header) ? before.lines : lines(raw, header),
                    lines(raw, "Forwarded"),
                    !isReplacedBySpring);
        }
        String peer = replacedPeer(raw);
        peer = peer == null && isReplacedBySpring ? raw.getRemoteAddr() : peer;
        return peer == null ? null : new Arrival(peer, lines(raw, header), lines(raw, "Forwarded"), false);
    }

    private static List<String> lines(HttpServletRequest request, String header) {
        return Collections.list(requireNonNullElse(request.getHeaders(header), Collections.<String>emptyEnumeration()));
    }

    private static @Nullable String replacedPeer(HttpServletRequest raw) {
        String type = raw.getClass().getName();
        boolean isUndertow = type.startsWith("io.undertow.");
        if (!(isUndertow || type.startsWith("org.eclipse.jetty."))
                || (raw.getHeader("X-Forwarded-For") == null && raw.getHeader("Forwarded") == null)) {
            return null;
        }
        try {
            Object connection = isUndertow
                    ? get(raw, "getExchange", "getConnection")
                    : get(raw, "getRequest", "getConnectionMetaData", "getConnection");
            Object real = isUndertow
                    ? get(connection, "getPeerAddress")
                    : get(connection, "getEndPoint", "getRemoteSocketAddress");
            Object shown = isUndertow
                    ? get(raw, "getExchange", "getSourceAddress")
                    : get(raw, "getRequest", "getConnectionMetaData", "getRemoteSocketAddress");
            // AJP carries the client's address itself.
            return real instanceof InetSocketAddress peer
                            && !peer.equals(shown)
                            && !connection.getClass().getName().contains("Ajp")
                    ? peer.getAddress().getHostAddress()
                    : null;
        } catch (ReflectiveOperationException | RuntimeException e) {
            LOG.log(Level.DEBUG, "This server does not tell a connection's peer", e);
            return null;
        }
    }

    /** By reflection, because a server may hide its classes from a WAR. */
    private static Object get(Object from, String... getters) throws ReflectiveOperationException {
        Object value = from;
        for (String name : getters) {
            Method getter = value.getClass().getMethod(name);
            getter.trySetAccessible();
            value = getter.invoke(value);
        }
        return value;
    }
}
