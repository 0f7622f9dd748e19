package dev.weir.it.probe.calls;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebFilter;
import jakarta.servlet.annotation.WebListener;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;

/** Servlet filters that sign users in: a declared one by X-User, and one that a listener maps last by X-Late-User. */
@WebListener
public class SignIns implements ServletContextListener {
    @WebFilter(urlPatterns = "/*", asyncSupported = true)
    public static class Declared extends HttpFilter {
        @Override
        protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
                throws IOException, ServletException {
            if (request.getHeader("X-Wrong-Password") != null) {
                response.setStatus(401);
            } else {
                chain.doFilter(signedIn(request, "X-User"), response);
            }
        }
    }

    @Override
    public void contextInitialized(ServletContextEvent event) {
        Filter late = (request, response, chain) ->
                chain.doFilter(signedIn((HttpServletRequest) request, "X-Late-User"), response);
        FilterRegistration.Dynamic registration = event.getServletContext().addFilter("late", late);
        registration.setAsyncSupported(true);
        registration.addMappingForUrlPatterns(null, true, "/*");
    }

    private static HttpServletRequest signedIn(HttpServletRequest request, String header) {
        String user = request.getHeader(header);
        return user == null
                ? request
                : new HttpServletRequestWrapper(request) {
                    @Override
                    public Principal getUserPrincipal() {
                        return () -> user;
                    }
                };
    }
}
