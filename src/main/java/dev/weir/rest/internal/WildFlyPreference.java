package dev.weir.rest.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/** Whether WildFly itself is set to prefer Jackson, for all its applications. */
final class WildFlyPreference {
    private static final Pattern OWN_FILE =
            Pattern.compile("(?:^| )(?:-c|--server-config|--read-only-server-config)[= ](\\S+)");
    private static final Pattern SETTING = Pattern.compile("<resteasy-prefer-jackson-over-jsonb>\\s*(.*?)\\s*<");
    private static final Pattern EXPRESSION = Pattern.compile("\\$\\{(env\\.)?([^:}]+):?(.*)}");

    private WildFlyPreference() {}

    /**
     * A standalone server's file is read, because its MBeans answer nothing while it boots, and log an error for the
     * question. A server of a domain has no such file.
     */
    static boolean isJackson() throws IOException {
        Matcher named = OWN_FILE.matcher(System.getProperty("sun.java.command", ""));
        Path file = Path.of(System.getProperty("jboss.server.config.dir", ""))
                .resolve(
                        named.find()
                                ? named.group(1)
                                : System.getProperty("jboss.server.default.config", "standalone.xml"));
        if (!Files.isRegularFile(file)) {
            return isJacksonByJmx();
        }
        Matcher setting = SETTING.matcher(Files.readString(file, ISO_8859_1).replaceAll("(?s)<!--.*?-->", ""));
        return setting.find() && Boolean.parseBoolean(resolve(setting.group(1)));
    }

    private static String resolve(String value) {
        Matcher expression = EXPRESSION.matcher(value);
        if (!expression.matches()) {
            return value;
        }
        String set = expression.group(1) == null
                ? System.getProperty(expression.group(2))
                : System.getenv(expression.group(2));
        return requireNonNullElse(set, expression.group(3));
    }

    private static boolean isJacksonByJmx() {
        try {
            Object set = ManagementFactory.getPlatformMBeanServer()
                    .getAttribute(new ObjectName("jboss.as:subsystem=jaxrs"), "resteasyPreferJacksonOverJsonb");
            return Boolean.TRUE.equals(set);
        } catch (JMException | RuntimeException noSuchBean) {
            return false;
        }
    }
}
