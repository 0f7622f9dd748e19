package dev.weir.example;

import dev.weir.RateLimiter;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** The client of a partner's API. The policy {@code geocoder} paces it, and pauses it when the partner says so. */
@ApplicationScoped
public class Geocoder {
    @Inject
    RateLimiter limiter;

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    HttpResponse<String> ask(URI partner) throws IOException, InterruptedException {
        return limiter.limit(http)
                .send(
                        HttpRequest.newBuilder(partner)
                                .timeout(Duration.ofSeconds(10))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
    }
}
