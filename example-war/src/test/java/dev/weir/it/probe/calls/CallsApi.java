package dev.weir.it.probe.calls;

import dev.weir.caller.Caller;
import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Application;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Two Jakarta REST applications with the same resource. One has a mapper that would make a 500 of anything. */
public final class CallsApi {
    @ApplicationPath("rest")
    public static class Plain extends Application {
        @Override
        public Set<Class<?>> getClasses() {
            return Set.of(Calls.class, RestFilters.Rewrite.class, RestFilters.SignIn.class, RestFilters.Cors.class);
        }
    }

    @ApplicationPath("catching")
    public static class Catching extends Application {
        @Override
        public Set<Class<?>> getClasses() {
            return Set.of(Calls.class, CatchAll.class);
        }
    }

    public static class CatchAll implements ExceptionMapper<Throwable> {
        @Override
        public Response toResponse(Throwable thrown) {
            return Response.serverError()
                    .type("text/plain")
                    .entity("caught " + thrown)
                    .build();
        }
    }

    @Path("/")
    @Produces("text/plain")
    @RequestScoped
    public static class Calls {
        @Inject
        Limited limited;

        @GET
        @Path("{any: mine|code|early}")
        public String read() {
            return "ran";
        }

        @DELETE
        @Path("item")
        public String delete() {
            return "ran";
        }

        @POST
        @Path("form")
        public String form(@FormParam("note") String note) {
            return note;
        }

        @GET
        @Path("export")
        @RateLimited(rate = "9/h", key = "apikey")
        public String export() {
            return limited.export();
        }

        @GET
        @Path("suspended")
        public void suspended(@Suspended AsyncResponse response, @HeaderParam("X-By") String by) {
            Limited bean = limited;
            Caller.propagate(Threads.POOL).execute(() -> {
                try {
                    response.resume(Limited.call(bean, by));
                } catch (RuntimeException e) {
                    response.resume(e);
                }
            });
        }

        @GET
        @Path("guess")
        @RateLimited("guess")
        public void guess(@Suspended AsyncResponse response, @QueryParam("status") int status) {
            Threads.POOL.execute(
                    () -> response.resume(Response.status(status).entity("ran").build()));
        }

        @GET
        @Path("get")
        public String get(@QueryParam("fail") boolean fail) throws InterruptedException, ExecutionException {
            return work(fail).get();
        }

        @GET
        @Path("join")
        public String join(@QueryParam("fail") boolean fail) {
            return work(fail).join();
        }

        private CompletableFuture<String> work(boolean fail) {
            return fail
                    ? CompletableFuture.failedFuture(new IllegalStateException("own fault"))
                    : CompletableFuture.supplyAsync(limited::byKey, Caller.propagate(Threads.POOL));
        }
    }

    private CallsApi() {}
}
