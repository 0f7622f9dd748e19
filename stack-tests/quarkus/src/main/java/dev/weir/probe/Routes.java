package dev.weir.probe;

import dev.weir.cdi.RateLimited;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Response;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** The routes that the Spring applications of the suite have too. */
@Path("/")
@Produces("text/plain")
public class Routes {
    private static final ExecutorService BOTTLENECK = Executors.newFixedThreadPool(4);

    private final Service service;
    private final Passwords passwords;

    Routes(Service service, Passwords passwords) {
        this.service = service;
        this.passwords = passwords;
    }

    @GET
    @Path("plain/{rest:.*}")
    @NonBlocking
    public String plain() {
        return "ok";
    }

    @POST
    @Path("echo")
    public String echo(String body) {
        return body.length() + " " + body.hashCode();
    }

    @GET
    @Path("status/{code}")
    @NonBlocking
    public Response status(@PathParam("code") int code) {
        return Response.status(code).header("X-Cost", "7").entity("status").build();
    }

    @GET
    @Path("annotated/later")
    @RateLimited(rate = "2/min", key = "header:X-Caller")
    public Uni<String> later() {
        return Uni.createFrom().item("ok");
    }

    @GET
    @Path("annotated/now")
    @NonBlocking
    @RateLimited(rate = "2/min", key = "header:X-Caller")
    public String now() {
        return "ok";
    }

    @GET
    @Path("annotated/blocking")
    @RateLimited(rate = "2/min", key = "header:X-Caller")
    public String blocking() {
        return "ok";
    }

    @GET
    @Path("annotated/service")
    public Uni<String> ofService() {
        return Uni.createFrom()
                .voidItem()
                .onItem()
                .delayIt()
                .by(Duration.ofMillis(5))
                .chain(service::lookUp);
    }

    @GET
    @Path("annotated/stream")
    @Produces("text/event-stream")
    @RateLimited(rate = "2/min", key = "header:X-Caller")
    public Multi<String> shortStream() {
        return Multi.createFrom().items("a", "b");
    }

    @GET
    @Path("result")
    public Uni<String> result() {
        return service.complete().map(String::valueOf);
    }

    @GET
    @Path("stream")
    @Produces("text/event-stream")
    public Multi<String> stream(RoutingContext routing) {
        return Multi.createFrom()
                .ticks()
                .every(Duration.ofMillis(50))
                .onOverflow()
                .drop()
                .map(String::valueOf)
                .onTermination()
                .invoke(() -> routing.put("tokens", 7));
    }

    @GET
    @Path("items")
    @Produces("text/event-stream")
    public Multi<String> items() {
        return service.items().map(String::valueOf);
    }

    @GET
    @Path("hang")
    public Uni<String> hang(RoutingContext routing) {
        routing.put("tokens", 7);
        return Uni.createFrom().nothing();
    }

    @GET
    @Path("work")
    public CompletionStage<String> work() {
        return CompletableFuture.supplyAsync(
                () -> {
                    LockSupport.parkNanos(50_000_000);
                    return "ok";
                },
                BOTTLENECK);
    }

    @GET
    @Path("checks")
    @NonBlocking
    public int checks(@QueryParam("user") String user) {
        return passwords.checksOf(user);
    }

    @GET
    @Path("threads")
    @NonBlocking
    public int threads() {
        return ManagementFactory.getThreadMXBean().getThreadCount();
    }

    /** A partner's API. */
    public interface Partner {
        @GET
        Uni<Response> ask();
    }

    @GET
    @Path("call/{client}")
    public Uni<String> call(@QueryParam("url") String url) {
        return service.partnerAt(url).ask().map(answer -> Integer.toString(answer.getStatus()));
    }

    /** It shows that Vert.x's checker is watching. */
    @GET
    @Path("block")
    @NonBlocking
    public String blockOnPurpose() {
        LockSupport.parkNanos(3_000_000_000L);
        return "ok";
    }
}
