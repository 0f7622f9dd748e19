package dev.weir.it.probe.jwt;

import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Application;
import org.eclipse.microprofile.auth.LoginConfig;

@ApplicationPath("api")
@ApplicationScoped
@LoginConfig(authMethod = "MP-JWT")
public class TokenApi extends Application {
    @Path("/")
    @RequestScoped
    public static class Resources {
        @GET
        @Path("filtered")
        public String filtered() {
            return "ran";
        }

        @GET
        @Path("annotated")
        @RateLimited(rate = "1/h", key = "department")
        public String annotated() {
            return "ran";
        }
    }
}
