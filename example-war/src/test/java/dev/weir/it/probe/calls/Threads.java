package dev.weir.it.probe.calls;

import dev.weir.caller.Caller;
import jakarta.inject.Inject;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Hands a request's work to another thread, in the way that its path names. */
@WebServlet(urlPatterns = "/thread/*", asyncSupported = true)
public class Threads extends HttpServlet {
    static final ExecutorService POOL = Executors.newCachedThreadPool();
    private static final Set<AsyncContext> OPEN = ConcurrentHashMap.newKeySet();
    private static final Map<String, CompletableFuture<Void>> GATES = new ConcurrentHashMap<>();
    private static final Map<String, CompletableFuture<String>> LATE = new ConcurrentHashMap<>();

    @Inject
    Limited limited;

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        String by = request.getHeader("X-By") == null ? "key" : request.getHeader("X-By");
        String job = request.getHeader("X-Job");
        Supplier<String> work = () -> Limited.call(limited, by);
        switch (request.getPathInfo()) {
            case "/start" -> start(request, work);
            case "/open" -> response.getWriter().print(OPEN.size());
            case "/pool" ->
                response.getWriter()
                        .print(CompletableFuture.supplyAsync(work, POOL).join());
            case "/propagated" ->
                response.getWriter()
                        .print(CompletableFuture.supplyAsync(work, Caller.propagate(POOL))
                                .join());
            case "/late" -> {
                CompletableFuture<Void> gate = GATES.computeIfAbsent(job, unused -> new CompletableFuture<>());
                LATE.put(
                        job,
                        CompletableFuture.supplyAsync(
                                () -> gate.thenApply(open -> work).join().get(), Caller.propagate(POOL)));
            }
            case "/late-result" -> {
                GATES.remove(job).complete(null);
                response.getWriter()
                        .print(LATE.remove(job)
                                .exceptionally(refused -> "refused")
                                .join());
            }
            default -> response.getWriter().print(work.get());
        }
    }

    private static void start(HttpServletRequest request, Supplier<String> work) {
        AsyncContext context = request.startAsync();
        OPEN.add(request.getAsyncContext());
        context.addListener(new AsyncListener() {
            @Override
            public void onComplete(AsyncEvent event) {
                OPEN.remove(event.getAsyncContext());
            }

            @Override
            public void onTimeout(AsyncEvent event) {}

            @Override
            public void onError(AsyncEvent event) {}

            @Override
            public void onStartAsync(AsyncEvent event) {}
        });
        context.start(() -> {
            try {
                String result = work.get();
                context.getResponse().getWriter().print(result);
                context.complete();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    @Override
    public void destroy() {
        POOL.shutdownNow();
    }
}
