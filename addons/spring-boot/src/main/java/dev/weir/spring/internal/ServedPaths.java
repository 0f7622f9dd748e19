package dev.weir.spring.internal;

import dev.weir.internal.path.PathPattern;
import dev.weir.runtime.internal.Weir;
import java.util.List;
import java.util.Optional;
import org.springframework.core.env.Environment;

/**
 * Checks the policies' paths against where Boot serves things. It takes the names of two settings, of which WebFlux
 * lacks the second.
 */
record ServedPaths(Weir weir, Environment environment, String contextPathSetting, String servletPathSetting) {
    List<String> faults() {
        return weir.settings.active().settings.policiesInForce().stream()
                .flatMap(policy -> policy.paths().stream()
                        .flatMap(path -> faultOf(path).stream().map(fault -> policy.about(path) + " " + fault)))
                .toList();
    }

    private Optional<String> faultOf(PathPattern path) {
        String port = setting("management.server.port", "");
        boolean hasOwnPort = !port.isEmpty()
                && !port.startsWith("-")
                && (port.equals("0") || !port.equals(setting("server.port", "8080")));
        if (hasOwnPort
                && isWithin(
                        setting("management.server.base-path", "")
                                + setting("management.endpoints.web.base-path", "/actuator"),
                        path)
                && !weir.routes.serve(path)) {
            return Optional.of(
                    "is served on the management port, where Weir limits nothing. Remove that path, or management.server.port.");
        }
        String servletPath = setting(servletPathSetting, "/");
        if (!PathPattern.below(servletPath).overlaps(path) && weir.routes.serve(path)) {
            return Optional.of("lacks spring.mvc.servlet.path. Begin it with " + servletPath + ".");
        }
        String contextPath = setting(contextPathSetting, "/");
        if (servletPath.equals("/") && isWithin(contextPath, path) && !weir.routes.serve(path)) {
            return Optional.of(
                    "begins with the context path, and no controller has it so. Leave " + contextPath + " out.");
        }
        return Optional.empty();
    }

    private static boolean isWithin(String folder, PathPattern path) {
        return !PathPattern.segments(folder).isEmpty()
                && PathPattern.below(folder).covers(path);
    }

    private String setting(String name, String otherwise) {
        return environment.getProperty(name, otherwise);
    }
}
