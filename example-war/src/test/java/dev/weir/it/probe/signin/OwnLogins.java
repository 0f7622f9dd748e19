package dev.weir.it.probe.signin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.MultipartConfig;
import jakarta.servlet.annotation.WebFilter;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.security.Principal;
import java.util.Base64;
import java.util.Collections;

/** Logins that an application has written itself, in a filter and in servlets. */
public final class OwnLogins {
    @WebFilter(urlPatterns = "/*", asyncSupported = true)
    public static class SignIn extends HttpFilter {
        @Override
        protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
                throws IOException, ServletException {
            String path =
                    request.getRequestURI().substring(request.getContextPath().length());
            if (request.getHeader("Origin") != null) {
                response.setHeader("Access-Control-Allow-Origin", "*");
            }
            if (path.startsWith("/filter/form")) {
                answer(Passwords.check(request.getParameter("username"), request.getParameter("password")), response);
            } else if (path.equals("/filter/json")) {
                answerJson(request, response);
            } else if (path.startsWith("/basic")) {
                String[] tried = new String(
                                Base64.getDecoder()
                                        .decode(requireNonNullElse(request.getHeader("Authorization"), "Basic Og==")
                                                .substring(6)),
                                UTF_8)
                        .split(":", 2);
                if (Passwords.check(tried[0], tried[1])) {
                    chain.doFilter(signedIn(request, tried[0]), response);
                } else {
                    response.sendError(401);
                }
            } else if (request.getHeader("X-Wrong-Token") != null
                    || request.getMethod().equals("OPTIONS")) {
                response.setStatus(request.getMethod().equals("OPTIONS") ? 204 : 401);
            } else {
                try {
                    chain.doFilter(signedIn(request, request.getHeader("X-User")), response);
                } catch (SecurityException wrongPassword) {
                    response.setStatus(401);
                }
            }
        }

        private static HttpServletRequest signedIn(HttpServletRequest request, String user) {
            return new HttpServletRequestWrapper(request) {
                @Override
                public Principal getUserPrincipal() {
                    return user == null ? null : () -> user;
                }

                @Override
                public boolean isUserInRole(String role) {
                    return Collections.list(getHeaders("X-Role")).contains(role) || super.isUserInRole(role);
                }

                @Override
                public String getRemoteAddr() {
                    return requireNonNullElse(getHeader("X-Real-Client"), super.getRemoteAddr());
                }
            };
        }
    }

    @WebServlet("/json")
    public static class Json extends HttpServlet {
        @Override
        protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
            answerJson(request, response);
        }
    }

    /** The container parses its parts. */
    @WebServlet("/parts")
    @MultipartConfig
    public static class Parts extends HttpServlet {
        @Override
        protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
            answer(Passwords.check(request.getParameter("username"), request.getParameter("password")), response);
        }
    }

    /** Answers with the length of the body that it has read, and with a 401 as if that held a wrong password. */
    @WebServlet({"/raw", "/nested", "/upload"})
    public static class Raw extends HttpServlet {
        @Override
        protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.setHeader(
                    "X-Read",
                    request.getInputStream().transferTo(OutputStream.nullOutputStream()) + " "
                            + request.getParameter("q"));
            response.setStatus(401);
        }
    }

    @WebServlet({"/basic/*", "/page/*", "/tenants/*"})
    public static class Page extends HttpServlet {
        @Override
        protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
            if ("/late-error".equals(request.getPathInfo())) {
                response.flushBuffer();
                try {
                    response.sendError(502);
                } catch (IllegalStateException tooLate) {
                    return;
                }
            }
            if ("/late-redirect".equals(request.getPathInfo())) {
                response.flushBuffer();
                try {
                    response.sendRedirect("elsewhere");
                } catch (IllegalStateException tooLate) {
                    return;
                }
            }
            if ("/throw".equals(request.getPathInfo())) {
                throw new SecurityException();
            }
            response.setStatus("/missing".equals(request.getPathInfo()) ? 404 : 200);
        }
    }

    private static void answerJson(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String json = new String(request.getInputStream().readAllBytes(), UTF_8);
        answer(Passwords.check(Passwords.field("username", json), Passwords.field("password", json)), response);
    }

    /** The client has this answer before the filters return. */
    private static void answer(boolean isRight, HttpServletResponse response) throws IOException {
        response.setStatus(isRight ? 200 : 401);
        response.setContentLength(2);
        response.getOutputStream().write(new byte[] {'{', '}'});
        response.flushBuffer();
    }

    private OwnLogins() {}
}
