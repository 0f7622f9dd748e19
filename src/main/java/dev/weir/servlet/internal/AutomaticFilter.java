package dev.weir.servlet.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.runtime.internal.Application;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Stands on {@code /*} after the application's filters, whatever else is declared. It shows the interceptor the
 * request as those filters left it, and turns the interceptor's exceptions into responses. It also applies
 * {@code paths}, unless the application declares {@code RateLimitFilter} or turns {@code http.auto-register} off.
 */
public final class AutomaticFilter implements Filter {
    private volatile @Nullable FilterCore core;

    public AutomaticFilter() {}

    @Override
    public void init(FilterConfig config) {
        core = FilterCore.open(appliesPaths(config.getServletContext()), null);
    }

    static boolean appliesPaths(ServletContext context) {
        return DeclaredFilter.filtersOf(context).isEmpty()
                && Application.weir().settings.fixed().autoRegister();
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        requireNonNull(core).pass(request, response, chain);
    }

    @Override
    public void destroy() {
        if (core != null) {
            core.close();
        }
    }
}
