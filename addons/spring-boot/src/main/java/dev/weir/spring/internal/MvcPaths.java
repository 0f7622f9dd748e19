package dev.weir.spring.internal;

import dev.weir.runtime.internal.Weir;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.env.Environment;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;

/** Tells Weir the controllers' patterns, and checks the policies' paths against where Boot serves things. */
record MvcPaths(Weir weir, Environment environment, ObjectProvider<RequestMappingInfoHandlerMapping> mappings)
        implements SmartInitializingSingleton {
    @Override
    public void afterSingletonsInstantiated() {
        mappings.stream()
                .flatMap(mapping -> mapping.getHandlerMethods().keySet().stream())
                .forEach(route -> {
                    Set<String> methods = route.getMethodsCondition().getMethods().stream()
                            .map(Enum::name)
                            .collect(Collectors.toSet());
                    route.getPatternValues().forEach(pattern -> weir.routes.add(methods, pattern));
                });
        weir.settings.checkStart(
                new ServedPaths(weir, environment, "server.servlet.context-path", "spring.mvc.servlet.path").faults());
    }
}
