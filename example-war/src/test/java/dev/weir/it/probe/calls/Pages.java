package dev.weir.it.probe.calls;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;

/** Plain answers, and the ways in which one goes wrong. */
@WebServlet("/page/*")
public class Pages extends HttpServlet {
    private static final AtomicInteger DROPPED = new AtomicInteger();

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        switch (request.getPathInfo()) {
            case "/throw" -> throw new IllegalStateException("a servlet's own fault");
            case "/throw-to-page" -> throw new UnsupportedOperationException("a fault that has an error page");
            case "/large" -> sendUntilDropped(response);
            case "/dropped" -> response.getWriter().print(DROPPED);
            default -> response.getWriter().print("ran");
        }
    }

    private static void sendUntilDropped(HttpServletResponse response) throws IOException {
        try {
            for (int i = 0; i < 100_000; i++) {
                response.getOutputStream().write(new byte[65_536]);
            }
        } finally {
            DROPPED.incrementAndGet();
        }
    }
}
