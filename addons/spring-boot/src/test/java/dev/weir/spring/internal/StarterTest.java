package dev.weir.spring.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.RateLimitExceededException;
import dev.weir.cdi.RateLimited;
import dev.weir.config.internal.SettingName;
import dev.weir.internal.support.Text;
import java.io.File;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** The starter in plain application contexts, as a user's tests keep several of side by side. */
class StarterTest {
    public interface Sender {
        @RateLimited("send")
        String send();
    }

    public static class Mail implements Sender {
        @Override
        public String send() {
            return "sent";
        }
    }

    public static class Hidden {
        @RateLimited
        public final void run() {}
    }

    private static AnnotationConfigApplicationContext start(Class<?> bean, Map<String, Object> settings) {
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", settings));
        context.register(WeirAutoConfiguration.class, bean);
        context.refresh();
        return context;
    }

    @Test
    void eachContextHasItsOwnLimitsAndAnInterfacesAnnotationCounts() {
        try (var strict = start(Mail.class, Map.of("ratelimit.policy.send.rate", "0/h"));
                var lenient = start(Mail.class, Map.of("ratelimit.policy.send.rate", "9/h"))) {
            assertThat(lenient.getBean(Sender.class).send()).isEqualTo("sent");
            assertThatThrownBy(strict.getBean(Sender.class)::send).isInstanceOf(RateLimitExceededException.class);
        }
    }

    @Test
    void aFinalMethodStopsTheStart() {
        assertThatThrownBy(() -> start(Hidden.class, Map.of()))
                .hasStackTraceContaining("what is final is never intercepted");
    }

    @Test
    void pathsWithoutAServletContainerAreWarnedOf() {
        assertThatThrownBy(() -> start(
                        Mail.class,
                        Map.of(
                                "ratelimit.strict",
                                true,
                                "ratelimit.policy.send.rate",
                                "1/h",
                                "ratelimit.policy.send.paths",
                                "/*")))
                .hasStackTraceContaining("has no servlet container");
    }

    @Test
    void theMetadataHasEverySetting() throws IOException {
        assertThat(new com.fasterxml.jackson.databind.ObjectMapper()
                        .readTree(new File("target/classes/META-INF/spring-configuration-metadata.json"))
                        .findValuesAsText("name"))
                .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(SettingName.GLOBAL.stream(), Stream.of("key", "policy"))
                                .map("ratelimit."::concat)
                                .toList());
        assertThat(Stream.of(PolicyProperties.class.getRecordComponents()).map(part -> Text.canonical(part.getName())))
                .containsExactlyInAnyOrderElementsOf(
                        SettingName.OF_POLICY.stream().map(Text::canonical).toList());
    }
}
