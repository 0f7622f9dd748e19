package dev.weir.cdi;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Fixtures;
import dev.weir.Key;
import dev.weir.RateLimitExceededException;
import dev.weir.admin.internal.RateLimiterMXBean;
import dev.weir.cdi.internal.WeirExtension;
import dev.weir.config.Policies;
import dev.weir.runtime.internal.Application;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Slots and true costs of annotated methods, outside any request. */
class CallEndTest {
    public record Usage(Object totalTokens) {}

    public record Answer(Usage usage) {}

    @ApplicationScoped
    static class Work {
        @RateLimited(value = "work", maxConcurrent = 1, key = "global")
        public void run(Runnable body) {
            body.run();
        }

        @RateLimited("work")
        public CompletableFuture<String> start(CompletableFuture<String> end) {
            return end;
        }

        @RateLimited("work")
        public StreamingOutput stream() {
            return out -> {};
        }

        @RateLimited(maxConcurrent = 1, key = "global")
        public void unnamed() {}

        @RateLimited(
                value = "chat",
                rate = "1000/h",
                key = "global",
                cost = 100,
                settleFrom = "result:usage.totalTokens")
        public Object chat(Object result) {
            return result;
        }

        @RateLimited(value = "header", rate = "1000/h", key = "global", settleFrom = "Response-Header : X-Cost")
        public void byHeader() {}
    }

    private final SeContainer container = SeContainerInitializer.newInstance()
            .disableDiscovery()
            .addExtensions(new WeirExtension())
            .addBeanClasses(Work.class)
            .initialize();
    private final Work work = container.select(Work.class).get();

    @AfterEach
    void stop() {
        container.close();
    }

    private static long remaining(String policy) {
        return Application.weir().limiter.peek(policy, Key.global()).remaining();
    }

    private static List<String> warnings() {
        return Application.weir().engine.warnings().list();
    }

    @Test
    void aMethodHoldsOneSlotHoweverManyAnnotationsItPassesAndHoweverItEnds() {
        work.run(() -> work.run(() -> assertThat(CompletableFuture.runAsync(() -> work.run(() -> {})))
                .failsWithin(ofSeconds(10))
                .withThrowableThat()
                .withCauseInstanceOf(RateLimitExceededException.class)));
        assertThatIllegalStateException()
                .isThrownBy(() -> work.run(() -> {
                    throw new IllegalStateException();
                }));
        IntStream.range(0, 200).forEach(i -> work.unnamed());
        assertThat(remaining("work")).isEqualTo(1);
        assertThat(warnings()).isEmpty();
    }

    @Test
    void aStageHoldsItsSlotUntilItEndsOrIsCancelled() {
        CompletableFuture<String> end = new CompletableFuture<>();
        CompletableFuture<Long> freeAfterwards = work.start(end).thenApply(done -> remaining("work"));
        assertThat(work.start(new CompletableFuture<>())).isCompletedExceptionally();
        end.complete("done");
        assertThat(freeAfterwards).isCompletedWithValue(1L);

        CompletableFuture<String> outlastsItsCaller = new CompletableFuture<>();
        work.start(outlastsItsCaller).completeExceptionally(new TimeoutException());
        assertThat(remaining("work")).isZero();
        outlastsItsCaller.complete("done");

        CompletableFuture<String> cancelled = new CompletableFuture<>();
        work.start(cancelled).cancel(true);
        assertThat(cancelled).isCancelled();
        assertThat(remaining("work")).isEqualTo(1);
    }

    @Test
    void aResultNamesTheTrueCost() {
        Stream.of(
                        new Answer(new Usage(30)),
                        Response.ok(new Answer(new Usage(" 19.5 "))).build(),
                        CompletableFuture.completedFuture(Map.of("usage", Map.of("totalTokens", 250L))))
                .forEach(work::chat);
        assertThat(remaining("chat")).isEqualTo(700);
        assertThat(warnings()).isEmpty();
        work.chat(new Answer(new Usage(5000)));
        assertThatThrownBy(() -> work.chat("")).isInstanceOf(RateLimitExceededException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-1", "many", "NaN", "1000000000001", "1e3", ""})
    void aBadCostIsNamedAndTheEstimateStands(String cost) {
        work.chat(new Answer(new Usage(cost)));
        Stream.of(-1, Double.NaN, Long.MAX_VALUE).forEach(number -> work.chat(new Answer(new Usage(number))));
        assertThat(remaining("chat")).isEqualTo(600);
        assertThat(warnings())
                .singleElement()
                .asString()
                .contains("\"chat\"", "found \"" + cost + "\"", "from 0 to 10^12");
    }

    @Test
    void aCostThatNoCallHasIsWarnedOfUntilOneHas() {
        work.chat("no usage");
        assertThat(remaining("chat")).isEqualTo(900);
        assertThat(warnings()).singleElement().asString().contains("result:usage.totalTokens, which no call has had");
        work.chat(new Answer(new Usage(1)));
        work.chat("no usage");
        assertThat(warnings()).isEmpty();
    }

    @Test
    void aResponseThatWeirCannotSeeIsWarnedOf() {
        work.stream();
        work.byHeader();
        assertThat(remaining("work")).isEqualTo(1);
        assertThat(warnings())
                .satisfiesExactly(
                        warning -> assertThat(warning).contains("\"work\"", "cannot see the response"),
                        warning -> assertThat(warning).contains("response-header:X-Cost", "outside any open request"));
    }

    @Test
    void slotsAndCostsHaveMetrics() throws JMException {
        CompletableFuture<String> running = work.start(new CompletableFuture<>());
        Stream.of(30, 250).forEach(tokens -> work.chat(new Answer(new Usage(tokens))));
        RateLimiterMXBean metrics = JMX.newMXBeanProxy(
                ManagementFactory.getPlatformMBeanServer(),
                new ObjectName("dev.weir:type=RateLimiter,namespace=\"ratelimit\",instance=1"),
                RateLimiterMXBean.class);
        assertThat(List.of(
                        metrics.getSlotsHeld().get("work"),
                        metrics.getPermitsUnused().get("chat"),
                        metrics.getPermitsOverrun().get("chat")))
                .containsExactly(1L, 70L, 150L);
        running.cancel(true);
        assertThat(metrics.getSlotsHeld()).containsEntry("work", 0L);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            max-concurrent=three   | expected a whole number
            max-concurrent=10001   | from 0 to 10000
            max-hold=0s            | at least 1 ms
            settle-from=header:X   | "response-header:X-Cost"
            settle-from=attribute: | "attribute:tokens"
            algorithm=redisson     | takes no max-concurrent
            """)
    void aWrongSettingIsNamed(String setting, String words) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Policies.from(
                        Fixtures.settings("policy.p.max-concurrent.pro=2", "policy.p.rate=1/h", "policy.p." + setting)))
                .withMessageContaining(words);
    }
}
