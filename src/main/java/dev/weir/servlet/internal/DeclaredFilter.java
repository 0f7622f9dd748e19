package dev.weir.servlet.internal;

import dev.weir.internal.path.PathPattern;
import jakarta.servlet.ServletContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@code RateLimitFilter} that the application has registered itself. */
record DeclaredFilter(@Nullable String policies, List<String> urlPatterns, boolean mappedToServlets) {
    private static final String FILTER = "dev.weir.servlet.RateLimitFilter";

    static List<DeclaredFilter> filtersOf(ServletContext context) {
        return context.getFilterRegistrations().values().stream()
                .filter(filter -> FILTER.equals(filter.getClassName()))
                .map(filter -> new DeclaredFilter(
                        filter.getInitParameter(FilterCore.POLICIES_PARAMETER),
                        List.copyOf(filter.getUrlPatternMappings()),
                        !filter.getServletNameMappings().isEmpty()))
                .toList();
    }

    /** What a servlet's name is mapped to is not followed, and is taken to be everything. */
    boolean sees(PathPattern path) {
        return mappedToServlets || urlPatterns.stream().anyMatch(pattern -> covers(pattern, path));
    }

    private static boolean covers(String urlPattern, PathPattern path) {
        try {
            return PathPattern.parseAll(urlPattern).get(0).covers(path);
        } catch (IllegalArgumentException notOurSyntax) {
            return false;
        }
    }
}
