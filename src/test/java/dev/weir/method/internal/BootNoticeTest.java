package dev.weir.method.internal;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.cdi.RateLimited;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

class BootNoticeTest {
    static class Limited {
        @RateLimited
        public void run() {}
    }

    private static void start(Class<?> bean, String setting) {
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
            context.getEnvironment()
                    .getPropertySources()
                    .addFirst(new MapPropertySource("test", Map.of(setting, "false")));
            context.register(BootNotice.class, bean);
            context.refresh();
        }
    }

    @Test
    void limitsWithoutTheStarterStopTheStartAndTheJavaApiDoesNot() {
        assertThatThrownBy(() -> start(Limited.class, "other")).hasMessageContaining("weir-spring-boot-starter");
        assertThatThrownBy(() -> start(Object.class, "ratelimit.policy.api.paths[0]"))
                .hasMessageContaining("weir-spring-boot-starter");
        start(Object.class, "ratelimit.policy.api.rate");
        start(Limited.class, "ratelimit.enabled");
    }
}
