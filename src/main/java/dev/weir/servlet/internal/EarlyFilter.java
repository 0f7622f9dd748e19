package dev.weir.servlet.internal;

import static java.util.Objects.requireNonNull;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Stands on {@code /*} before the application's filters. It applies the policies of the {@code early} stage, and gives
 * the limited beans that those filters call their caller.
 */
public final class EarlyFilter implements Filter {
    private volatile @Nullable FilterCore core;

    public EarlyFilter() {}

    @Override
    public void init(FilterConfig config) {
        core = FilterCore.openEarly(Handshakes.in(config.getServletContext()));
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
