package dev.weir.it.probe.signin;

import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Application;
import java.util.Set;

/** Routes with variables, as Jakarta REST has them. */
@ApplicationPath("/api")
public class OrdersApi extends Application {
    @Override
    public Set<Class<?>> getClasses() {
        return Set.of(Orders.class);
    }

    @Path("/orders")
    @ApplicationScoped
    public static class Orders {
        @GET
        @Path("{id: [0-9]{1,9}}")
        public String one() {
            return "one";
        }

        @DELETE
        @Path("{id}")
        public String cancel() {
            return "gone";
        }

        @GET
        @Path("latest")
        public String latest() {
            return "latest";
        }

        @GET
        @Path("{order}/pdf")
        @RateLimited(rate = "1/h", key = "path:order")
        public String pdf() {
            return "pdf";
        }
    }
}
