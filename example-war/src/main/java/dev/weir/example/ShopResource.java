package dev.weir.example;

import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import org.eclipse.microprofile.config.ConfigProvider;

/** Reports and search have no annotation: the filter limits them by their paths. */
@Path("/")
@Produces("text/plain;charset=UTF-8")
@ApplicationScoped
public class ShopResource {
    @Inject
    Geocoder geocoder;

    @GET
    @Path("hello")
    @RateLimited
    public String hello() {
        return "Hello.";
    }

    @GET
    @Path("export")
    @RateLimited("export")
    public String export() {
        return "order,total\n1001,42.00";
    }

    @GET
    @Path("reports")
    public String report() {
        return "1 order this week.";
    }

    @GET
    @Path("search")
    public String search() {
        return "1 order found.";
    }

    @GET
    @Path("prices")
    public String prices() {
        return "Tea costs 3.20.";
    }

    @GET
    @Path("geocode")
    public String geocode() {
        return "Left at " + geocoder.send();
    }

    @GET
    @Path("store")
    public String store() {
        return ConfigProvider.getConfig()
                        .getOptionalValue("ratelimit.redis.url", String.class)
                        .isPresent()
                ? "Limits are counted in Redis, and shared with every demo that uses it."
                : "Limits are counted in this server's memory. Start bin/demo with --redis to share them.";
    }
}
