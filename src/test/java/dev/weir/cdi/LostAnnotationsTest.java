package dev.weir.cdi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.RateLimitExceededException;
import dev.weir.cdi.internal.WeirExtension;
import dev.weir.runtime.internal.Application;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.Vetoed;
import jakarta.enterprise.inject.literal.NamedLiteral;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import jakarta.enterprise.inject.spi.InterceptionFactory;
import jakarta.inject.Named;
import jakarta.ws.rs.container.AsyncResponse;
import java.util.List;
import java.util.function.Consumer;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.junit.jupiter.api.Test;

/** Annotations that deploy and cannot apply as written are warned of. */
class LostAnnotationsTest {
    @ApplicationScoped
    static class Parent {
        @RateLimited(rate = "1/h", key = "global")
        public void call() {}
    }

    @ApplicationScoped
    static class Overrides extends Parent {
        @Override
        public void call() {}
    }

    @ApplicationScoped
    static class Inherits extends Parent {}

    @ApplicationScoped
    static class HandsOn {

        @Produces
        @Named("produced")
        Object intercepted(Parent bean) {
            return bean;
        }
    }

    @Vetoed
    public static class Unseen {
        @RateLimited(rate = "1/h", key = "global")
        public void call() {}
    }

    @ApplicationScoped
    static class Intercepts {
        @Produces
        Unseen make(InterceptionFactory<Unseen> factory) {
            return factory.createInterceptedInstance(new Unseen());
        }
    }

    @RegisterRestClient
    interface Misspelt {
        @RateLimited(rate = "1/mn")
        String fetch();
    }

    @RegisterRestClient
    interface Repeats {
        @RateLimited(rate = "1/s")
        @RateLimited(rate = "9/h")
        String fetch();
    }

    @ApplicationScoped
    static class AnswersLater {
        @RateLimited(value = "later", rate = "1/h", key = "global")
        public void call(AsyncResponse response) {}
    }

    private static List<String> warnings(Consumer<SeContainer> use, Class<?>... beans) {
        try (SeContainer container = SeContainerInitializer.newInstance()
                .disableDiscovery()
                .addExtensions(new WeirExtension())
                .addBeanClasses(beans)
                .initialize()) {
            use.accept(container);
            return Application.weir().engine.warnings().list();
        }
    }

    @Test
    void anOverrideLosesItsParentsAnnotation() {
        assertThatThrownBy(() -> warnings(container -> {}, Overrides.class))
                .hasMessageContainingAll("$Parent.call does not limit", "$Overrides");
        assertThat(warnings(container -> {}, Inherits.class)).isEmpty();
    }

    @Test
    void aProducerMayHandOnABean() {
        assertThat(warnings(
                        container -> assertThat(container
                                        .select(Object.class, NamedLiteral.of("produced"))
                                        .get())
                                .isInstanceOf(Parent.class),
                        Parent.class,
                        HandsOn.class))
                .isEmpty();
    }

    @Test
    void anInterceptedObjectThatIsNoBean() {
        assertThat(warnings(container -> container.select(Unseen.class).get().call(), Intercepts.class))
                .singleElement()
                .asString()
                .contains("$Unseen.call", "no bean at deployment");
    }

    @Test
    void aRestClientsMistakeStopsTheDeployment() {
        assertThatThrownBy(() -> warnings(container -> {}, Misspelt.class, Parent.class))
                .hasMessageContaining("1/mn");
        assertThat(warnings(container -> {}, Repeats.class))
                .singleElement()
                .asString()
                .contains("is repeated", "$Repeats.fetch");
    }

    @Test
    void excludedPathsDoNotStopAnAnnotation() {
        System.setProperty("ratelimit.policy.later.exclude-paths", "/health");
        try {
            assertThatThrownBy(() -> warnings(container -> {}, AnswersLater.class))
                    .hasMessageContaining("\"later\" has exclude-paths");
        } finally {
            System.clearProperty("ratelimit.policy.later.exclude-paths");
        }
    }

    @Test
    void aLaterAnswerThatWeirCannotSeeStaysCharged() {
        System.setProperty("ratelimit.policy.later.refund-on", "2xx");
        try {
            assertThat(warnings(
                            container -> {
                                AnswersLater bean =
                                        container.select(AnswersLater.class).get();
                                bean.call(null);
                                assertThatThrownBy(() -> bean.call(null))
                                        .isInstanceOf(RateLimitExceededException.class);
                            },
                            AnswersLater.class))
                    .singleElement()
                    .asString()
                    .contains("\"later\"", "cannot see the response");
        } finally {
            System.clearProperty("ratelimit.policy.later.refund-on");
        }
    }
}
