package dev.weir.example;

import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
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
    public String geocode(@QueryParam("mood") @DefaultValue("") String mood, @Context HttpServletRequest request)
            throws IOException, InterruptedException {
        HttpResponse<String> answer = geocoder.ask(URI.create("http://127.0.0.1:" + request.getLocalPort()
                + request.getContextPath() + "/partner/geocode" + (mood.equals("stop") ? "?mood=stop" : "")));
        return answer.statusCode() == 429
                ? "The partner says stop for 10 s, so every node pauses."
                : "Left at " + answer.body();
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
