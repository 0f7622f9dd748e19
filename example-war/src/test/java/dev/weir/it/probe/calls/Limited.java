package dev.weir.it.probe.calls;

import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.ApplicationScoped;

/** Each method admits two calls an hour for each caller. */
@ApplicationScoped
public class Limited {
    @RateLimited(rate = "2/h", key = "apikey")
    public String byKey() {
        return "ran";
    }

    @RateLimited(rate = "2/h", key = "user")
    public String byUser() {
        return "ran";
    }

    @RateLimited(rate = "2/h", key = "param:u")
    public String byParam() {
        return "ran";
    }

    @RateLimited(rate = "2/h", key = "arg:0")
    public String byName(String name) {
        return "ran";
    }

    @RateLimited(rate = "5/h", key = "apikey")
    public String export() {
        return "ran";
    }

    /** Calls the method that a request's parameter names. */
    public static String call(Limited limited, String by) {
        return switch (by) {
            case "user" -> limited.byUser();
            case "param" -> limited.byParam();
            default -> limited.byKey();
        };
    }
}
