package dev.weir.servlet.internal;

import dev.weir.runtime.internal.Application;
import jakarta.servlet.ServletContext;

/**
 * Stands on {@code /*} after the application's filters, whatever else is declared. It shows the interceptor the
 * request as those filters left it, and turns the interceptor's exceptions into responses. It also applies
 * {@code paths}, unless the application declares {@code RateLimitFilter} or turns {@code http.auto-register} off.
 */
public final class AutomaticFilter extends AddedFilter {

    public AutomaticFilter() {}

    @Override
    FilterCore open(ServletContext context) {
        return FilterCore.open(appliesPaths(context), null);
    }

    static boolean appliesPaths(ServletContext context) {
        return DeclaredFilter.filtersOf(context).isEmpty()
                && Application.weir().settings.fixed().autoRegister();
    }
}
