package dev.weir.servlet.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;

import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/**
 * How many parameters the container takes in one request. Once Weir has read a form the container cannot, so Weir
 * applies that limit in its place. The Servlet API does not tell it, but Tomcat and WildFly do by JMX.
 */
final class ParameterLimit {
    private static final int OTHERWISE = 10_000;
    private static final Map<String, String> ATTRIBUTES = Map.of(
            "*:type=Connector,*", "maxParameterCount",
            "jboss.as:subsystem=undertow,server=*,http-listener=*", "maxParameters");

    /** Asked at the first form, because WildFly does not answer while it boots. */
    static final int MOST = ATTRIBUTES.entrySet().stream()
            .flatMap(entry -> limits(entry.getKey(), entry.getValue()))
            .max(Comparator.naturalOrder())
            .orElse(OTHERWISE);

    private ParameterLimit() {}

    /** A negative limit means none, and Weir's memory needs one. */
    private static Stream<Integer> limits(String pattern, String attribute) {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        List<Integer> limits = new ArrayList<>();
        try {
            for (ObjectName listener : server.queryNames(new ObjectName(pattern), null)) {
                int limit = Integer.parseInt(String.valueOf(server.getAttribute(listener, attribute)));
                limits.add(limit < 0 ? OTHERWISE : limit);
            }
        } catch (JMException | RuntimeException notThisServer) {
            LOG.log(Level.DEBUG, "The limit on parameters cannot be read from " + pattern, notThisServer);
        }
        return limits.stream();
    }
}
