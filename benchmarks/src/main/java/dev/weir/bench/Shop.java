package dev.weir.bench;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/** The application that the overload benchmark floods. A request says how many milliseconds its work takes. */
public final class Shop extends HttpServlet {
    /** The bottleneck, which only {@code /orders} uses. */
    static final int CONNECTIONS = 4;

    private final Semaphore database = new Semaphore(CONNECTIONS, true);

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String millis = request.getQueryString();
        long nanos = millis == null ? 0 : Long.parseLong(millis) * 1_000_000;
        if (request.getRequestURI().equals("/stream")) {
            response.setContentType("text/event-stream");
            response.flushBuffer();
        }
        if (request.getRequestURI().equals("/orders")) {
            database.acquireUninterruptibly();
            work(nanos);
            database.release();
        } else {
            work(nanos);
        }
        response.getWriter().print("ok");
    }

    private static void work(long nanos) {
        long end = System.nanoTime() + nanos;
        for (long left = nanos; left > 0; left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }
}
