package dev.weir.example;

import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import org.eclipse.microprofile.config.ConfigProvider;

/** Reports and search have no annotation: the filter limits them by their paths. */
@Path("/")
@Produces("text/plain;charset=UTF-8")
@ApplicationScoped
public class ShopResource {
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
    @Path("store")
    public String store() {
        if (isSet("ratelimit.redis.url")) {
            return "Limits are counted in Redis, and shared with every demo that uses it.";
        }
        return isSet("ratelimit.jdbc.url")
                ? "Limits are counted in a database, so a restart of this server forgets nothing."
                : "Limits are counted in this server's memory, so a restart forgets them.";
    }

    private static boolean isSet(String setting) {
        return ConfigProvider.getConfig()
                .getOptionalValue(setting, String.class)
                .isPresent();
    }
}
