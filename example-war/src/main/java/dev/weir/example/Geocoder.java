package dev.weir.example;

import dev.weir.RateLimiter;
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
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** The client of a partner's API. The policy {@code geocoder} paces it, and pauses it when the partner says so. */
@Path("geocode")
@Produces("text/plain;charset=UTF-8")
@ApplicationScoped
public class Geocoder {
    @Inject
    RateLimiter limiter;

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @GET
    public String geocode(@QueryParam("mood") @DefaultValue("") String mood, @Context HttpServletRequest request)
            throws IOException, InterruptedException {
        HttpResponse<String> answer = ask(URI.create("http://127.0.0.1:" + request.getLocalPort()
                + request.getContextPath() + "/partner/geocode" + (mood.equals("stop") ? "?mood=stop" : "")));
        return answer.statusCode() == 429
                ? "The partner says stop for 10 s, so every node pauses."
                : "Left at " + answer.body();
    }

    private HttpResponse<String> ask(URI partner) throws IOException, InterruptedException {
        return limiter.limit(http)
                .send(
                        HttpRequest.newBuilder(partner)
                                .timeout(Duration.ofSeconds(10))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
    }
}
