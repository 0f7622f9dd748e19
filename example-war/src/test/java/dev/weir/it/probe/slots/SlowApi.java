package dev.weir.it.probe.slots;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Application;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import jakarta.ws.rs.sse.OutboundSseEvent;
import jakarta.ws.rs.sse.Sse;
import jakarta.ws.rs.sse.SseEventSink;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Each way in which a resource can answer. One limit comes from its annotations, and one also from paths. */
@ApplicationPath("/rest")
public class SlowApi extends Application {
    @Override
    public Set<Class<?>> getClasses() {
        return Set.of(Slow.class, Costs.class);
    }

    @Path("{by: annotated|both}")
    @Produces("text/plain")
    @ApplicationScoped
    @RateLimited("slots")
    public static class Slow {
        @GET
        @Path("plain")
        public String plain(@HeaderParam("X-Folder") String folder, @HeaderParam("X-Millis") int millis) {
            return Running.work(folder, millis);
        }

        @GET
        @Path("suspended")
        public void suspended(
                @HeaderParam("X-Folder") String folder,
                @HeaderParam("X-Millis") int millis,
                @Suspended AsyncResponse response) {
            SlowServlet.POOL.execute(() -> response.resume(Running.work(folder, millis)));
        }

        @GET
        @Path("stage")
        public CompletionStage<String> stage(
                @HeaderParam("X-Folder") String folder, @HeaderParam("X-Millis") int millis) {
            return CompletableFuture.supplyAsync(() -> Running.work(folder, millis), SlowServlet.POOL);
        }

        @GET
        @Path("stream")
        public StreamingOutput stream(@HeaderParam("X-Folder") String folder, @HeaderParam("X-Millis") int millis) {
            return out -> {
                out.write(' ');
                out.flush();
                out.write(Running.work(folder, millis).getBytes(UTF_8));
            };
        }

        @GET
        @Path("events")
        @Produces("text/event-stream")
        public void events(
                @HeaderParam("X-Folder") String folder,
                @HeaderParam("X-Millis") int millis,
                @Context SseEventSink sink,
                @Context Sse sse) {
            OutboundSseEvent.Builder event = sse.newEventBuilder();
            SlowServlet.POOL.execute(() -> {
                try (sink) {
                    sink.send(event.data(Running.work(folder, millis)).build())
                            .toCompletableFuture()
                            .join();
                }
            });
        }

        @GET
        @Path("endless")
        @Produces("text/event-stream")
        public void endless(@Context SseEventSink sink, @Context Sse sse) {
            OutboundSseEvent heartbeat = sse.newEvent("x".repeat(1000));
            // It ends at the first failure, and forgets to close the sink.
            SlowServlet.POOL.execute(() -> {
                while (sink.send(heartbeat)
                                .handle((sent, failure) -> failure == null)
                                .toCompletableFuture()
                                .join()
                        && !sink.isClosed()) {
                    Running.pause(10);
                }
            });
        }

        @GET
        @Path("throw")
        public String fail() {
            throw new IllegalStateException("a resource's own fault");
        }
    }

    @Path("cost")
    @Produces("text/plain")
    @ApplicationScoped
    public static class Costs {
        @GET
        @Path("header")
        @RateLimited(value = "by-header", cost = 300)
        public Response byHeader(@QueryParam("tokens") String tokens) {
            return Response.ok("ran").header("X-Cost", tokens).build();
        }

        @GET
        @Path("result")
        @RateLimited(value = "by-result", cost = 300)
        public String byResult(@QueryParam("tokens") String tokens) {
            return tokens;
        }
    }
}
