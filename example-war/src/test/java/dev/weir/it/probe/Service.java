package dev.weir.it.probe;

import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.ApplicationScoped;

@ApplicationScoped
public class Service {
    @RateLimited(rate = "1/h", key = "case", message = "Медленнее")
    public String once() {
        return "ran";
    }

    @RateLimited(rate = "1/h", key = "user")
    public String perUser() {
        return "ran";
    }
}
