package dev.weir.it.probe.clock;

import dev.weir.Store;
import dev.weir.memory.InMemoryStore;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Produces;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;

/** Has an application count in memory, by a clock that a test sets with a request. */
@WebServlet("/clock")
public class SetClock extends HttpServlet {
    private static final long serialVersionUID = 1L;
    private static final AtomicReference<Instant> NOW = new AtomicReference<>(Instant.parse("2030-01-30T22:59:00Z"));

    @ApplicationScoped
    public static class Stores {
        @Produces
        Store store() {
            return InMemoryStore.create(NOW::get);
        }
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        NOW.set(Instant.parse(request.getParameter("now")));
    }
}
