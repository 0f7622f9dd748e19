package dev.weir.example;

import static java.util.concurrent.CompletableFuture.completedFuture;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** A route behind a bottleneck, and a flood to overload it with. */
@Path("/")
@Produces("text/plain;charset=UTF-8")
@ApplicationScoped
public class FloodResource {
    private static final int FLOOD_SECONDS = 12;
    private static final int FLOODING_CLIENTS = 60;

    /** Like a small pool of database connections: two at once, so 40 a second. */
    private final Semaphore connections = new Semaphore(2, true);

    private final AtomicBoolean isFlooding = new AtomicBoolean();

    @GET
    @Path("stock")
    public String stock() throws InterruptedException {
        long start = System.nanoTime();
        connections.acquire();
        try {
            Thread.sleep(50);
        } finally {
            connections.release();
        }
        return "In stock, after " + (System.nanoTime() - start) / 1_000_000 + " ms.";
    }

    /** A few calm seconds come first, in which the node learns the route's usual latency. */
    @POST
    @Path("flood")
    public String flood(@Context HttpServletRequest request) {
        if (!isFlooding.compareAndSet(false, true)) {
            return "A flood is running already.";
        }
        try {
            HttpClient http =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
            HttpRequest stock = HttpRequest.newBuilder(URI.create(
                            "http://127.0.0.1:" + request.getLocalPort() + request.getContextPath() + "/api/stock"))
                    .header("X-Flood", "flooder")
                    .timeout(Duration.ofSeconds(20))
                    .build();
            Map<Integer, Integer> statuses = new ConcurrentHashMap<>();
            Clients clients = new Clients(http, stock, statuses);
            clients.sendFor(1, 4);
            statuses.clear();
            clients.sendFor(FLOODING_CLIENTS, FLOOD_SECONDS);
            return "The flood is over: " + statuses.getOrDefault(200, 0) + " served, " + statuses.getOrDefault(503, 0)
                    + " shed.";
        } finally {
            isFlooding.set(false);
        }
    }

    private record Clients(HttpClient http, HttpRequest request, Map<Integer, Integer> statuses) {
        void sendFor(int clients, int seconds) {
            long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
            Stream.generate(() -> sendUntil(end)).limit(clients).toList().forEach(CompletableFuture::join);
        }

        /** One that is turned away comes back after a moment, so that all stay within the limit of the whole API. */
        private CompletableFuture<Boolean> sendUntil(long end) {
            return System.nanoTime() - end > 0
                    ? completedFuture(true)
                    : http.sendAsync(request, HttpResponse.BodyHandlers.discarding())
                            .thenCompose(answer -> {
                                statuses.merge(answer.statusCode(), 1, Integer::sum);
                                return new CompletableFuture<Boolean>()
                                        .completeOnTimeout(
                                                true, answer.statusCode() == 200 ? 0 : 250, TimeUnit.MILLISECONDS)
                                        .thenCompose(later -> sendUntil(end));
                            });
        }
    }
}
