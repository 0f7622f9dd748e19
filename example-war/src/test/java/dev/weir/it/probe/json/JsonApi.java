package dev.weir.it.probe.json;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Application;

/** JSON-B leaves a null out, and Jackson writes it. */
@ApplicationPath("/")
public class JsonApi extends Application {
    public static class Thing {
        public String name = "x";
        public String nothing;
    }

    @Path("thing")
    public static class Things {
        @GET
        @Produces("application/json")
        public Thing get() {
            return new Thing();
        }
    }
}
