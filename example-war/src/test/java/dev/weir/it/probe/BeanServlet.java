package dev.weir.it.probe;

import dev.weir.RateLimiter;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

@WebServlet("/bean/*")
public class BeanServlet extends HttpServlet {
    @Inject
    Service service;

    @Inject
    SessionBean session;

    @Inject
    RateLimiter limiter;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.setContentType("text/html");
        response.getWriter().print("begun ");
        response.getWriter()
                .print(
                        switch (request.getPathInfo()) {
                            case "/ejb" -> session.call();
                            case "/user" -> service.perUser();
                            case "/failures-left" ->
                                ""
                                        + limiter.peek("failures", request.getHeader("X-Case"))
                                                .remaining();
                            case "/reset" -> {
                                limiter.reset("login", request.getHeader("X-Case"));
                                yield "reset";
                            }
                            default -> service.once();
                        });
    }
}
