package dev.weir;

import static dev.weir.Fixtures.admitted;
import static dev.weir.Fixtures.admittedInRace;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weir.config.Policies;
import dev.weir.memory.InMemoryStore;
import dev.weir.testing.Local;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class RateLimiterTest {
    private static RateLimiter limiter(String... policies) {
        return Fixtures.limiter(InMemoryStore.create(), policies);
    }

    @Test
    void wrongCallsAreRefusedClearlyAndGiveNothingBack() {
        RateLimiter limiter = limiter("export.rate=1/h");
        limiter.tryAcquire("EXPORT", "ana");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> limiter.tryAcquire("exprot", "ana"))
                .withMessageContaining("did you mean \"export\"");
        for (long cost : new long[] {-1, Long.MIN_VALUE, Long.MAX_VALUE}) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> limiter.tryAcquire("export", "ana", cost))
                    .withMessageContaining("10^12");
        }
        assertThat(admitted(limiter, "export", "ana", 1)).isZero();
    }

    @Test
    void aTextKeyIsOfThePolicysFirstKindAndSpeltAsARequestWouldSpellIt() {
        RateLimiter limiter = limiter(
                "name.rate=1/h",
                "name.key=lower(param:username)|ip",
                "net.rate=1/h",
                "all.rate=1/h",
                "all.key=global",
                "pair.rate=1/h",
                "pair.key=user+ip");
        limiter.tryAcquire("name", " Alice ");
        assertThat(limiter.peek("name", Key.of("param:username", "ALICE")).allowed())
                .isFalse();
        assertThat(limiter.peek("name", Key.of("ip", "alice")).allowed()).isTrue();
        limiter.tryAcquire("net", "2001:db8::1");
        assertThat(limiter.peek("net", "[2001:DB8::2]:80").allowed()).isFalse();
        limiter.tryAcquire("all", "anyone");
        assertThat(limiter.peek("all", Key.global()).allowed()).isFalse();
        limiter.tryAcquire("pair", Key.of("user", "a").and("ip", "192.0.2.1"));
        assertThat(limiter.peek("pair", Key.of("ip", "::ffff:192.0.2.1").and("user", "a"))
                        .allowed())
                .isFalse();
    }

    @Test
    void aPolicyBuiltWithNoKeyTakesTextAsItIs() {
        RateLimiter limiter = RateLimiter.builder(InMemoryStore.create())
                .policy(Policy.named("p").rate(Rate.of(1, ofHours(1))).build())
                .build();
        assertThat(Stream.of("a::1", "a::2", "A::1")
                        .map(key -> limiter.tryAcquire("p", key).allowed()))
                .containsOnly(true);
    }

    @Test
    void listenersHearEachEventAndCannotFailACall() {
        List<String> heard = new ArrayList<>();
        RateLimitListener recording = (RateLimitListener) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {RateLimitListener.class}, (self, method, arguments) -> {
                    heard.add(method.getName() + " " + arguments[0] + " " + arguments[1]);
                    throw new IllegalStateException("a listener's own fault");
                });
        RateLimiter limiter = RateLimiter.builder(InMemoryStore.create())
                .policy(Policy.named("p")
                        .rate("1/h burst 1")
                        .key("user")
                        .ban(ofHours(1))
                        .build())
                .policy(Policy.named("s")
                        .rate("0/h")
                        .key("user")
                        .mode(Policy.Mode.SHADOW)
                        .build())
                .listener(recording)
                .build();
        try (Logged log = new Logged()) {
            assertThat(admitted(limiter, "p", "a\nb", 2)).isEqualTo(1);
            assertThat(admitted(limiter, "s", "c", 1)).isEqualTo(1);
            assertThat(log.lines).hasSize(1);
        }
        assertThat(heard)
                .containsExactly(
                        "onGranted p user=a%0ab",
                        "onRefused p user=a%0ab", "onBanned p user=a%0ab", "onShadowRefused s user=c");
    }

    @Test
    void waitersArePacedAndWaitingStartsNoBan() {
        RateLimiter limiter = limiter("p.rate=20/s burst 1", "p.max-wait=1min", "p.ban=1h");
        long start = System.nanoTime();
        assertThat(admittedInRace(6, 1, thread -> Local.io(() -> limiter.acquire("p", "ana"))))
                .isEqualTo(6);
        assertThat(ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(ofMillis(250));
    }

    @Test
    @Timeout(20)
    void aWaitThatIsTooLongOrCanNeverEndIsRefusedAtOnce() throws InterruptedException {
        RateLimiter limiter = limiter("p.rate=1/h", "p.max-wait=59min", "p.ban=2h");
        assertThat(limiter.acquire("p", "ana", 2, ofDays(1)).message().orElseThrow())
                .contains("can never be admitted");
        assertThat(limiter.acquire("p", "ana").allowed()).isTrue();
        assertThat(limiter.acquire("p", "ana").banned()).isTrue();
    }

    @Test
    @Timeout(20)
    void waitersAreBoundedAndCanBeInterrupted() throws InterruptedException {
        RateLimiter limiter = limiter("p.rate=1/h", "p.max-wait=2h", "p.max-waiting=2");
        limiter.tryAcquire("p", "ana");
        for (int round = 0; round < 2; round++) {
            List<Throwable> ends = new CopyOnWriteArrayList<>();
            List<Thread> waiters = Stream.generate(() ->
                            new Thread(() -> ends.add(catchThrowable(() -> limiter.acquire("p", "ana")))))
                    .limit(2)
                    .toList();
            waiters.forEach(Thread::start);
            Local.await(
                    "both wait",
                    ofSeconds(10),
                    () -> waiters.stream().allMatch(thread -> thread.getState() == Thread.State.TIMED_WAITING));
            assertThat(limiter.acquire("p", "ana").allowed()).isFalse();
            for (Thread waiter : waiters) {
                waiter.interrupt();
                waiter.join();
            }
            assertThat(ends).hasSize(2).hasOnlyElementsOfType(InterruptedException.class);
        }
    }

    @Test
    void plansThatDifferByASignAreKeptApartAndALookalikeIsWarnedOf() {
        try (Logged log = new Logged()) {
            RateLimiter limiter = RateLimiter.builder(InMemoryStore.create())
                    .policy(Policy.named("both")
                            .rate("1/h")
                            .plan("pro", "5/h")
                            .plan("pro+", "9/h")
                            .build())
                    .policies(Policies.from(Fixtures.settings(
                            "policy.file.rate=1/h", "policy.file.rate.pro=5/h", "policy.file.rate.pro+=9/h")))
                    .policy(Policy.named("one").rate("1/h").plan("pro", "5/h").build())
                    .build();
            for (String policy : List.of("both", "file")) {
                assertThat(Stream.of("pro", "PRO +", "[\"pro\"]")
                                .map(plan -> limiter.peek(
                                                policy, Key.of("ip", "a").withPlan(plan))
                                        .remaining()))
                        .containsExactly(5L, 9L, 5L);
            }
            assertThat(log.lines).isEmpty();
            for (String plan : List.of("pro+", "pro*", "gold")) {
                assertThat(limiter.peek("one", Key.of("ip", "a").withPlan(plan)).remaining())
                        .isEqualTo(1);
            }
            assertThat(log.lines).singleElement().asString().contains("\"one\" has no plan \"pro+\"");
        }
    }

    @Test
    void twoSpellingsOfOnePlanAreAnError() {
        Policy policy = Policy.named("p")
                .rate("1/h")
                .plan("v1.5", "5/h")
                .plan("v15", "9/h")
                .build();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RateLimiter.builder(InMemoryStore.create())
                        .policy(policy)
                        .build())
                .withMessageContaining("\"v1.5\" and \"v15\"");
    }

    @Test
    void aKeyThatNoRequestCanHaveIsWarnedOfOnce() {
        RateLimiter limiter =
                limiter("q.rate=1/h", "q.key=user+ip", "r.rate=1/h", "r.key=user", "s.rate=1/h", "s.key=ip+user");
        try (Logged log = new Logged()) {
            limiter.ban("q", Key.of("ip", "192.0.2.1").and("user", "mallory"), ofHours(1));
            limiter.ban("r", Key.of("ip", "192.0.2.1"), ofHours(1));
            limiter.ban("r", "mallory", ofHours(1));
            limiter.ban("s", "192.0.2.1", ofHours(1));
            assertThat(log.lines).isEmpty();
            for (int i = 0; i < 2; i++) {
                limiter.ban("q", "mallory", ofHours(1));
                limiter.tryAcquire("r", Key.of("usr", "mallory"));
                limiter.reset("s", "mallory");
            }
            assertThat(log.lines).hasSize(3).allMatch(line -> line.contains("No request can have that key"));
            assertThat(log.lines.get(1)).contains("\"r\" counts by user", "\"usr\"");
        }
    }

    @Test
    void exemptIsForRequestsAndTheManualSaysSo() {
        assertThat(admitted(limiter("q.rate=1/h", "q.key=user", "q.exempt=user:ops"), "q", "ops", 2))
                .isEqualTo(1);
        assertThat(Local.project().resolve("docs/java.md")).content(UTF_8).contains("`exempt` does not apply");
    }

    @Test
    void aSerializedRefusalKeepsWhatItsDecisionSays() throws Exception {
        RateLimiter limiter = limiter("p.rate=1/h burst 1, 5/month", "p.message=Später");
        limiter.tryAcquire("p", "ana");
        Decision refusal = limiter.tryAcquire("p", "ana");
        Object thrown = new RateLimitExceededException(refusal);
        for (int hop = 0; hop < 2; hop++) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
                out.writeObject(thrown);
            }
            thrown = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        }
        Decision copy = ((RateLimitExceededException) thrown).decision();
        assertThat(copy.allowed()).isFalse();
        assertThat(copy.retryAfter()).isEqualTo(refusal.retryAfter());
        assertThat(copy.message()).contains("Später");
        assertThat(copy.limits())
                .extracting(Decision.Limit::rate)
                .containsExactly(Rate.parse("1/h burst 1"), Rate.perMonth(5));
    }

    @Test
    void aThreadThatStallsAsItReadsTheClockCannotPushALimitOver() throws Exception {
        TestClock clock = new TestClock();
        CountDownLatch stalled = new CountDownLatch(1);
        CompletableFuture<Boolean> resume = new CompletableFuture<>();
        RateLimiter limiter = Fixtures.limiter(
                InMemoryStore.create(() -> {
                    Instant now = clock.instant();
                    if (Thread.currentThread().getName().equals("stalling")) {
                        stalled.countDown();
                        resume.join();
                    }
                    return now;
                }),
                "p.rate=1/s");
        FutureTask<Integer> slow = new FutureTask<>(() -> admitted(limiter, "p", "ana", 1));
        FutureTask<Integer> other = new FutureTask<>(() -> admitted(limiter, "p", "ana", 2));
        new Thread(slow, "stalling").start();
        stalled.await();
        clock.advance(ofSeconds(1));
        Thread overtaking = new Thread(other);
        overtaking.start();
        // The time is read under the caller's lock, so nobody decides between that reading and its charge.
        Local.await(
                "the other thread waits its turn", ofSeconds(10), () -> overtaking.getState() == Thread.State.BLOCKED);
        resume.complete(true);
        assertThat(List.of(slow.get(), other.get())).containsExactly(1, 1);
        clock.advance(ofMillis(100));
        assertThat(admitted(limiter, "p", "ana", 1)).isZero();
    }

    @Test
    void calendarTrafficIsRefusedAsCountingByMinuteSays() {
        TestClock clock = new TestClock();
        RateLimiter limiter = Fixtures.limiter(InMemoryStore.create(clock), "p.rate=10/min", "p.algorithm=calendar");
        Random random = new Random(2);
        Map<String, Integer> perMinute = new HashMap<>();
        for (int i = 0; i < 20_000; i++) {
            clock.advance(ofMillis(random.nextInt(1200)));
            String caller = "c" + random.nextInt(10);
            int nth = perMinute.merge(caller + clock.instant().truncatedTo(ChronoUnit.MINUTES), 1, Integer::sum);
            assertThat(limiter.tryAcquire("p", caller).allowed()).isEqualTo(nth <= 10);
        }
    }
}
