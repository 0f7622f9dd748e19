package dev.weir.it.probe;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebFilter;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;

/** An application's own filter: it adds CORS headers, signs in whom X-User names, and forwards /old-login. */
@WebFilter(urlPatterns = "/*", asyncSupported = true)
public class OwnFilter extends HttpFilter {
    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        response.setHeader("Access-Control-Allow-Origin", "https://shop.example");
        if (request.getRequestURI().endsWith("/old-login")) {
            request.getRequestDispatcher("/login").forward(request, response);
            return;
        }
        if (request.getRequestURI().endsWith("/form/early")) {
            request.setCharacterEncoding("UTF-8");
            request.getParameter("csrf");
        }
        String user = request.getHeader("X-User");
        chain.doFilter(
                user == null
                        ? request
                        : new HttpServletRequestWrapper(request) {
                            @Override
                            public Principal getUserPrincipal() {
                                return () -> user;
                            }

                            @Override
                            public Object getAttribute(String name) {
                                return name.equals("department") ? getHeader("X-Department") : super.getAttribute(name);
                            }
                        },
                response);
    }
}
