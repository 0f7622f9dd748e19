package dev.weir.example;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebFilter;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import java.io.IOException;
import java.security.Principal;

/** Puts the session's user, department and plan on the request, which is where Weir's keys read them. */
@WebFilter(urlPatterns = "/*", asyncSupported = true)
public class DemoSignIn extends HttpFilter {
    static final String USER = "demo.user";

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        HttpSession session = request.getSession(false);
        if (session == null || !(session.getAttribute(USER) instanceof DemoUser user)) {
            if (request.getServletPath().matches("/ratelimit/?(index.html)?")) {
                // The container has no login of its own to show, so lead to the example's.
                response.sendRedirect(request.getContextPath() + "/?sign-in=operator");
                return;
            }
            chain.doFilter(request, response);
            return;
        }
        request.setAttribute("department", user.department);
        request.setAttribute("plan", user.plan);
        chain.doFilter(
                new HttpServletRequestWrapper(request) {
                    @Override
                    public Principal getUserPrincipal() {
                        return user::userName;
                    }

                    @Override
                    public boolean isUserInRole(String role) {
                        return user == DemoUser.OPERATOR && role.equals("operator");
                    }
                },
                response);
    }
}
