package dev.weir.example;

import dev.weir.Decision;
import dev.weir.RateLimitListener;
import jakarta.enterprise.context.ApplicationScoped;

/** Stands in for the mail that tells a customer that its quota is running out. */
@ApplicationScoped
public class QuotaMail implements RateLimitListener {
    @Override
    public void onThreshold(String policy, String caller, int percent, Decision decision) {
        System.getLogger("example").log(System.Logger.Level.INFO, caller + " has used " + percent + "% of " + policy);
    }
}
