package dev.weir.spring.forgetful;

import dev.weir.cdi.RateLimited;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;

/** An application with an annotation that nothing can reach, and one that another profile reaches. */
@AutoConfigurationPackage
public class Forgetful {
    public static class Forgotten {
        @RateLimited
        public void run() {}
    }

    public static class OfAnotherProfile {
        @RateLimited
        public void run() {}
    }

    @Bean
    @Profile("other")
    OfAnotherProfile other() {
        return new OfAnotherProfile();
    }
}
