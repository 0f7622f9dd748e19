package dev.weir.cdi;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Fixtures;
import dev.weir.Logged;
import dev.weir.RateLimitExceededException;
import dev.weir.admin.internal.RateLimiterMXBean;
import dev.weir.cdi.internal.WeirExtension;
import dev.weir.internal.store.StoreHealth;
import dev.weir.runtime.internal.Application;
import dev.weir.testing.Local;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.lang.management.ManagementFactory;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The interceptor under Weld SE, with no servlet container. */
class WeldTest {
    private final Properties systemProperties =
            (Properties) System.getProperties().clone();
    private SeContainer container;

    private Beans.Shop start(String... settings) {
        System.getProperties().putAll(Fixtures.settings(settings));
        container = boot(Beans.Shop.class, Beans.Stereotyped.class, Beans.Parts.class);
        return container.select(Beans.Shop.class).get();
    }

    private static SeContainer boot(Class<?>... beans) {
        return SeContainerInitializer.newInstance()
                .disableDiscovery()
                .addExtensions(new WeirExtension())
                .addBeanClasses(beans)
                .initialize();
    }

    @AfterEach
    void stop() {
        Optional.ofNullable(container).ifPresent(SeContainer::close);
        System.setProperties(systemProperties);
    }

    /** How many calls pass before the first refusal. */
    private static int admitted(Runnable call) {
        for (int i = 0; i < 1000; i++) {
            try {
                call.run();
            } catch (RateLimitExceededException refused) {
                return i;
            }
        }
        return Integer.MAX_VALUE;
    }

    @Test
    void eachMethodAndOverloadCountsAloneAndAMethodsAnnotationReplacesItsClasss() {
        Beans.Shop shop = start();
        Function<String, String> generic = shop;
        assertThat(Stream.<Runnable>of(
                                shop::browse,
                                () -> shop.browse(1),
                                () -> assertThat(generic.apply("x")).isEqualTo("x"),
                                shop::bare,
                                container.select(Beans.Stereotyped.class).get()::call)
                        .map(WeldTest::admitted))
                .containsExactly(2, 2, 2, 100, 1);
        Beans.Parts.CLOCK.advance(ofHours(1));
        assertThat(admitted(shop::browse)).isEqualTo(2);
    }

    @Test
    void aSubclasssAnnotationsReplaceItsParents() {
        container = boot(Beans.Child.class);
        assertThat(admitted(container.select(Beans.Child.class).get()::call)).isEqualTo(3);
    }

    @Test
    void settingsBeatAnnotations() {
        Beans.Shop shop = start(
                "default-rate=3/h",
                "policy.dev.weir.cdi.Beans$Shop.browse.rate=4/h",
                "policy.Stereotyped.call.rate=5/h",
                "policy.shared.rate=6/h");
        assertThat(Stream.<Runnable>of(
                                shop::bare,
                                shop::browse,
                                () -> shop.browse(1),
                                container.select(Beans.Stereotyped.class).get()::call,
                                shop::one)
                        .map(WeldTest::admitted))
                .containsExactly(3, 4, 4, 5, 6);
    }

    @Test
    void allWhoNameAPolicyShareItsCounters() {
        Beans.Shop shop = start();
        assertThat(admitted(shop::two)).isEqualTo(2);
        assertThat(admitted(shop::one)).isEqualTo(1);
    }

    @Test
    void repeatedAnnotationsAreAllOrNothing() {
        Beans.Shop shop = start();
        shop.login(new Beans.Credentials("ana"));
        assertThatThrownBy(() -> shop.login(new Beans.Credentials("ANA")))
                .hasMessage("Später")
                .isInstanceOfSatisfying(
                        RateLimitExceededException.class,
                        refused -> assertThat(refused.decision().violatedPolicies())
                                .containsExactly("login-2"));
        assertThat(admitted(
                        () -> shop.login(new Beans.Credentials(UUID.randomUUID().toString()))))
                .isEqualTo(2);
    }

    @Test
    void aCostComesFromANumberOrASizeAndABadOneGivesNothingBack() {
        Beans.Shop shop = start();
        Stream.of(List.of("a", "b"), 1, " 1 ", List.of()).forEach(shop::send);
        Stream.of(-1, "-1", "many", Double.NaN, null)
                .forEach(cost -> assertThatIllegalArgumentException().isThrownBy(() -> shop.send(cost)));
        Stream.of(6, Long.MAX_VALUE, BigInteger.TEN.pow(30))
                .forEach(cost ->
                        assertThatThrownBy(() -> shop.send(cost)).hasMessageContaining("can never be admitted"));
        assertThat(admitted(() -> shop.send(0.5))).isEqualTo(1);
    }

    @Test
    void aRefusedStageFailsAndItsBodyDoesNotRun() {
        Beans.Shop shop = start();
        assertThat(shop.later()).isCompletedWithValue(1);
        assertThat(shop.later())
                .failsWithin(Duration.ZERO)
                .withThrowableThat()
                .withCauseInstanceOf(RateLimitExceededException.class);
        assertThat(shop.runs()).isEqualTo(1);
    }

    @Test
    void aMethodsOutcomeDecidesItsRefund() {
        Beans.Shop shop = start("policy.outcome.refund-on=200, 404, 5xx");
        shop.outcome(() -> "returned");
        shop.outcome(() -> Response.status(404).build());
        assertThatThrownBy(() -> shop.outcome(() -> {
                    throw new WebApplicationException(404);
                }))
                .isInstanceOf(WebApplicationException.class);
        assertThatThrownBy(() -> shop.outcome(() -> {
                    throw new IllegalStateException();
                }))
                .isInstanceOf(IllegalStateException.class);
        CompletableFuture<String> pending = new CompletableFuture<>();
        shop.outcome(() -> pending);
        assertThat(admitted(() -> shop.outcome(() -> "while the other is pending")))
                .isZero();
        pending.complete("done");
        assertThat(admitted(() -> shop.outcome(() -> Response.status(401).build())))
                .isEqualTo(1);
    }

    @Test
    void resolversAndListenersAreFoundAsBeans() {
        Beans.Shop shop = start();
        shop.greet("ana");
        assertThat(admitted(() -> shop.greet("bob")) + admitted(() -> shop.greet("abe")))
                .isEqualTo(1);
        assertThat(container.select(Beans.Parts.class).get().refusals())
                .containsExactly("firstletter=b 1", "firstletter=a 1");
    }

    @Test
    void aBadRefreshKeepsTheLastGoodSettingsAndSaysSoOnce() {
        try (Logged log = new Logged()) {
            Beans.Shop shop = start("refresh=100ms");
            System.setProperty("ratelimit.policy.shared.rate", "lots");
            Local.await(
                    "it is reported",
                    ofSeconds(10),
                    () -> !log.containing("last good settings").isEmpty());
            assertThat(admitted(shop::one)).isEqualTo(5);
            System.setProperty("ratelimit.policy.shared.rate", "7/h");
            Local.await(
                    "the cure is noticed",
                    ofSeconds(10),
                    () -> !log.containing("in force").stream().allMatch(line -> line.contains("last good")));
            assertThat(admitted(shop::one)).isEqualTo(2);
            assertThat(log.containing("ratelimit.policy.shared.rate: \"lots\"")).hasSize(1);
        }
    }

    @Test
    void metricsReachJmxAndMicrometerAndGoWithTheApplication() throws JMException {
        SimpleMeterRegistry registry = new SimpleMeterRegistry();
        Metrics.addRegistry(registry);
        admitted(start()::one);
        ObjectName name = new ObjectName("dev.weir:type=RateLimiter,namespace=\"ratelimit\",instance=1");
        assertThat(JMX.newMXBeanProxy(ManagementFactory.getPlatformMBeanServer(), name, RateLimiterMXBean.class)
                        .getAllowed())
                .containsEntry("shared", 5L);
        assertThat(registry.get("ratelimit.decisions")
                        .tags("policy", "shared", "outcome", "refused")
                        .functionCounter()
                        .count())
                .isEqualTo(1);
        assertThat(registry.get("ratelimit.store.up")
                        .tags("store", "memory")
                        .gauge()
                        .value())
                .isEqualTo(1);
        Application.weir().engine.backend().health().recordCall(300);
        assertThat(registry.get("ratelimit.store.latency")
                        .timer()
                        .takeSnapshot()
                        .histogramCounts())
                .extracting(bucket -> (long) bucket.bucket(TimeUnit.MICROSECONDS))
                .isEqualTo(StoreHealth.LATENCY_BOUNDS);
        assertThat(registry.get("ratelimit.store.latency").timer().count()).isEqualTo(1);
        System.gc();
        assertThat(registry.get("ratelimit.store.up").gauge().value()).isEqualTo(1);

        container.close();
        container = null;
        assertThat(ManagementFactory.getPlatformMBeanServer().isRegistered(name))
                .isFalse();
        assertThat(registry.getMeters()).isEmpty();
        Metrics.removeRegistry(registry);
    }

    @Test
    void everyWrongAnnotationIsNamedAtDeployment() {
        assertThatThrownBy(() -> boot(Beans.Wrong.class))
                .hasMessageContainingAll(
                        "Wrong.promised: it stands on the interface",
                        "Wrong.neverIntercepted: what is static",
                        "Wrong.badRate: rate \"5/mn\"",
                        "ratelimit.policy.undefined.rate is missing",
                        "no getter or field \"usernam\"",
                        "no argument 1",
                        "conflicting values for rate");
    }
}
