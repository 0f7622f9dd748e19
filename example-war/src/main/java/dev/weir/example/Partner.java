package dev.weir.example;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Stands in for someone else's API. It tells when each call reached it, and can be made to say stop. */
@WebServlet("/partner/geocode")
public class Partner extends HttpServlet {
    private static final long serialVersionUID = 1L;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.setContentType("text/plain");
        if ("stop".equals(request.getParameter("mood"))) {
            response.setStatus(429);
            response.setHeader("Retry-After", "10");
        }
        response.getWriter().print(Instant.now().truncatedTo(ChronoUnit.MILLIS));
    }
}
