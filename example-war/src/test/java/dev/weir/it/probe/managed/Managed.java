package dev.weir.it.probe.managed;

import dev.weir.it.probe.calls.Limited;
import jakarta.annotation.Resource;
import jakarta.enterprise.concurrent.Asynchronous;
import jakarta.enterprise.concurrent.ManagedExecutorService;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/** Hands a request's work to the server's own threads. Tomcat has none. */
@WebServlet("/managed/*")
public class Managed extends HttpServlet {
    @ApplicationScoped
    public static class Worker {
        @Inject
        Limited limited;

        @Asynchronous
        public CompletableFuture<String> call(String by) {
            return Asynchronous.Result.complete(Limited.call(limited, by));
        }
    }

    @Resource
    ManagedExecutorService executor;

    @Inject
    Limited limited;

    @Inject
    Worker worker;

    @Inject
    EjbWorker ejb;

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        String by = request.getHeader("X-By");
        if (request.getHeader("Authorization") != null && !request.authenticate(response)) {
            return;
        }
        Future<String> result = switch (request.getPathInfo()) {
            case "/executor" -> executor.submit(() -> Limited.call(limited, by));
            case "/stage" -> executor.supplyAsync(() -> by).thenApplyAsync(same -> Limited.call(limited, same));
            case "/ejb" -> ejb.call(by);
            default -> worker.call(by);
        };
        try {
            String text = result.get();
            response.getWriter().print(text);
        } catch (InterruptedException | ExecutionException e) {
            throw new ServletException(e);
        }
    }
}
