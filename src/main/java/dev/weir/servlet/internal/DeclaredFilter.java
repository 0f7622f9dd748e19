package dev.weir.servlet.internal;

import dev.weir.internal.path.PathPattern;
import jakarta.servlet.ServletContext;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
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
    boolean seesAllOf(PathPattern path) {
        return isMapped(mapping -> mapping.covers(path));
    }

    boolean seesSomeOf(PathPattern path) {
        return isMapped(mapping -> mapping.overlaps(path));
    }

    private boolean isMapped(Predicate<PathPattern> test) {
        return mappedToServlets
                || urlPatterns.stream().flatMap(DeclaredFilter::asPath).anyMatch(test);
    }

    /** A servlet's URL pattern, unless it is none that Weir can read. */
    static Stream<PathPattern> asPath(String urlPattern) {
        try {
            return PathPattern.parseAll(urlPattern).stream();
        } catch (IllegalArgumentException notOurSyntax) {
            return Stream.empty();
        }
    }
}
