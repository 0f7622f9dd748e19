package dev.weir.spring.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;

import dev.weir.http.internal.CorsSource;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.cors.CorsConfigurationSource;
import org.springframework.web.servlet.HandlerExecutionChain;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.util.ServletRequestPathUtils;

/** Finds the rules of {@code @CrossOrigin}, {@code addCorsMappings} and the application's {@code CorsConfigurationSource}. */
record MvcCors(ObjectProvider<HandlerMapping> mappings, ObjectProvider<CorsConfigurationSource> sources)
        implements CorsSource {
    @Override
    public void allowOrigin(HttpServletRequest request, HttpServletResponse response) {
        try {
            if (!ServletRequestPathUtils.hasParsedRequestPath(request)) {
                ServletRequestPathUtils.parseAndCache(request);
            }
            CorsConfiguration rules = rulesFor(request);
            String origin = rules == null ? null : rules.checkOrigin(request.getHeader("Origin"));
            if (rules != null && origin != null) {
                response.addHeader("Vary", "Origin");
                response.setHeader("Access-Control-Allow-Origin", origin);
                if (Boolean.TRUE.equals(rules.getAllowCredentials())) {
                    response.setHeader("Access-Control-Allow-Credentials", "true");
                }
            }
        } catch (Exception noHandler) {
            LOG.log(Level.DEBUG, "The CORS rules of a refused request could not be found", noHandler);
        }
    }

    private @Nullable CorsConfiguration rulesFor(HttpServletRequest request) throws Exception {
        List<CorsConfigurationSource> found = new ArrayList<>();
        for (HandlerMapping mapping : mappings.orderedStream().toList()) {
            HandlerExecutionChain chain = mapping.getHandler(request);
            if (chain != null) {
                chain.getInterceptorList().stream()
                        .filter(CorsConfigurationSource.class::isInstance)
                        .map(CorsConfigurationSource.class::cast)
                        .forEach(found::add);
                break;
            }
        }
        // Spring MVC's own source would only repeat the search above.
        sources.orderedStream()
                .filter(source -> !source.getClass().getSimpleName().equals("HandlerMappingIntrospector"))
                .forEach(found::add);
        return found.stream()
                .map(source -> source.getCorsConfiguration(request))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }
}
