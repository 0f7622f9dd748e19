package dev.weir.spring.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.RateLimitExceededException;
import dev.weir.cdi.RateLimited;
import dev.weir.config.internal.SettingName;
import dev.weir.internal.support.Text;
import dev.weir.spring.forgetful.Forgetful;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.oauth2.core.oidc.OidcIdToken;
import org.springframework.security.oauth2.core.oidc.user.DefaultOidcUser;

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
    void pathsDoNotStopAJobThatServesNoRequests() {
        Map<String, Object> settings = Map.of("ratelimit.policy.send.rate", "1/h", "ratelimit.policy.send.paths", "/*");

        try (var job = start(Mail.class, settings)) {
            assertThat(job.getBean(Sender.class).send()).isEqualTo("sent");
        }
    }

    @Test
    void anAnnotationOnAClassThatIsNoBeanStopsTheStart() {
        assertThatThrownBy(() -> start(Forgetful.class, Map.of()))
                .hasMessageContaining("Forgetful$Forgotten limits nothing")
                .hasMessageNotContaining("OfAnotherProfile");
    }

    @Test
    void theClaimsOfAnOpenIdUserAreRead() {
        DefaultOidcUser user = new DefaultOidcUser(
                List.of(),
                OidcIdToken.withTokenValue("t")
                        .subject("ann")
                        .claim("tenant", List.of("acme"))
                        .build());
        assertThat(new SpringClaims().read(new TestingAuthenticationToken(user, null), "tenant"))
                .isEqualTo("acme");
        assertThat(new SpringClaims().read(new TestingAuthenticationToken(user, null), "plan"))
                .isNull();
    }

    @Test
    void theMetadataHasEverySetting() throws IOException {
        assertThat(new com.fasterxml.jackson.databind.ObjectMapper()
                        .readTree(new File("target/classes/META-INF/spring-configuration-metadata.json"))
                        .get("properties")
                        .findValuesAsText("name"))
                .filteredOn(name -> !name.startsWith("management."))
                .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(SettingName.GLOBAL.stream(), Stream.of("key", "policy"))
                                .map("ratelimit."::concat)
                                .toList());
        assertThat(Stream.of(PolicyProperties.class.getRecordComponents()).map(part -> Text.canonical(part.getName())))
                .containsExactlyInAnyOrderElementsOf(
                        SettingName.OF_POLICY.stream().map(Text::canonical).toList());
    }
}
