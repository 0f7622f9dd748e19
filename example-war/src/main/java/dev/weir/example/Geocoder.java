package dev.weir.example;

import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Stands where a client of someone else's API would. It sends nothing, and tells when its turn came. */
@ApplicationScoped
public class Geocoder {
    @RateLimited("geocoder")
    public Instant send() {
        return Instant.now().truncatedTo(ChronoUnit.MILLIS);
    }
}
