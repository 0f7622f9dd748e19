package dev.weir.it.probe.small;

import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Application;
import jakarta.ws.rs.core.StreamingOutput;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** An application with no servlet of its own, so that it runs wherever Jakarta REST and CDI do. */
@ApplicationPath("api")
@ApplicationScoped
public class SmallApi extends Application {
    @Override
    public Set<Class<?>> getClasses() {
        return Set.of(Routes.class);
    }

    @Path("/")
    @ApplicationScoped
    public static class Routes {
        @GET
        @Path("{any}")
        public String plain() {
            return "ok";
        }

        @GET
        @Path("annotated")
        @RateLimited(value = "annotated", rate = "1/h")
        public String annotated() {
            return "ok";
        }

        @GET
        @Path("stream")
        public StreamingOutput stream() {
            return out -> {
                LockSupport.parkNanos(2_000_000_000L);
                out.write('.');
            };
        }
    }
}
