package dev.weir.runtime.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;

import java.lang.System.Logger.Level;

/**
 * Spring Boot makes a bean of each class that a JAR lists as an auto-configuration, so this one can speak up there
 * without knowing Spring.
 */
public final class BootNotice {
    public BootNotice() {
        if (!Application.HAS_SPRING_STARTER) {
            LOG.log(
                    Level.WARNING,
                    "Weir: on Spring Boot, @RateLimited and the ratelimit.* settings of application.properties limit nothing"
                            + " without the starter. Depend on dev.weir:weir-spring-boot-starter.");
        }
    }
}
