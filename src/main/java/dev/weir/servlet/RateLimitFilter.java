package dev.weir.servlet;

import static java.util.Objects.requireNonNull;

import dev.weir.servlet.internal.FilterCore;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Applies every policy whose {@code paths} match the request, and those listed in its init-param {@code policies}.
 *
 * <p>Weir filters {@code /*} by itself, after the application's filters. Declare this filter only to choose its
 * place or its mapping; the automatic one then stands down.
 *
 * <pre>{@code
 * <filter>
 *   <filter-name>weir</filter-name>
 *   <filter-class>dev.weir.servlet.RateLimitFilter</filter-class>
 *   <async-supported>true</async-supported>
 * </filter>
 * <filter-mapping><filter-name>weir</filter-name><url-pattern>/*</url-pattern></filter-mapping>
 * }</pre>
 */
public class RateLimitFilter implements Filter {
    private volatile @Nullable FilterCore core;

    /** For the container to call. */
    public RateLimitFilter() {}

    @Override
    public void init(FilterConfig config) throws ServletException {
        core = FilterCore.open(true, config.getInitParameter(FilterCore.POLICIES_PARAMETER));
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        requireNonNull(core, "the filter was not initialized").pass(request, response, chain);
    }

    @Override
    public void destroy() {
        FilterCore open = core;
        core = null;
        if (open != null) {
            open.close();
        }
    }
}
