package dev.weir.servlet.internal;

import static java.util.Objects.requireNonNull;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A filter that Weir adds by itself. A subclass says which policies it applies. */
abstract class AddedFilter implements Filter {
    private volatile @Nullable FilterCore core;

    abstract FilterCore open(ServletContext context);

    @Override
    public void init(FilterConfig config) {
        core = open(config.getServletContext());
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
