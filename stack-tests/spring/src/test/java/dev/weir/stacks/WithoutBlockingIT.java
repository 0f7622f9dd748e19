package dev.weir.stacks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.DatabaseProcess;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** It runs last, so the logs that it reads cover the other tests too. */
@ParameterizedClass
@EnumSource(
        names = {"WEBFLUX", "QUARKUS"},
        value = Stack.class)
class WithoutBlockingIT {
    private static final Duration PATIENCE = Duration.ofSeconds(45);
    private static final String HELD = "ratelimit_slots_held{policy=\"stream\"}";

    /** The JDK's executors and timers lock their queue for an instant, and two threads can meet there. */
    private static final Pattern LOCK_OF_A_QUEUE = Pattern.compile(
            "ReentrantLock\\.lock\\(.*\n.*java\\.util\\.concurrent\\.\\S*(Queue|ThreadPoolExecutor)\\.");

    private final Stack stack;
    private final String name = UUID.randomUUID().toString();
    private final Http caller;

    WithoutBlockingIT(Stack stack) {
        this.stack = stack;
        this.caller = stack.http().with("X-Caller", name);
    }

    /** A thread that a busy machine has starved is no fault, so only one that waits within Weir counts. */
    private static List<String> blockedInWeir(Stack.Node node) {
        return Stream.of(node.log().split("(?=BLOCKED |Thread blocked)"))
                .skip(1)
                .filter(report -> report.startsWith("BLOCKED")
                        || report.lines()
                                .limit(3)
                                .anyMatch(line -> line.matches(".*(Unsafe.park|Object.wait|Thread.sleep|Net.poll).*")))
                .map(report -> report.lines()
                        .skip(1)
                        .takeWhile(line -> line.startsWith("\tat "))
                        .collect(joining("\n")))
                .filter(stack -> stack.contains("dev.weir.") && !stack.contains("blockOnPurpose"))
                .filter(stack -> !LOCK_OF_A_QUEUE.matcher(stack).find())
                // Weir's filter is below all that the frameworks do for a request, such as Spring Security's random
                // session ids.
                .filter(stack -> stack.lines()
                        .takeWhile(line -> !line.contains("org.springframework."))
                        .anyMatch(line -> line.matches(".*dev\\.weir\\.(?!stacks\\.app\\.Probe).*")))
                .toList();
    }

    @AfterEach
    void noEventLoopHasBlocked() {
        assertThat(blockedInWeir(stack.node())).isEmpty();
    }

    @Test
    void theWatchdogIsAwakeAndASlowResolverDoesNotWakeIt() {
        assertThat(caller.with("X-Lookup-Millis", "2500").get("/plain/resolved").status())
                .isEqualTo(200);
        caller.get("/block");
        assertThat(stack.node().log()).contains("blockOnPurpose");
    }

    @Test
    void fiveThousandRequestsWaitOnAHandfulOfThreads() throws IOException {
        assertThat(caller.get("/plain/crowd").status()).isEqualTo(200);
        int before = Integer.parseInt(caller.get("/threads").body());
        List<Socket> waiting = IntStream.range(0, 5000)
                .mapToObj(i -> stack.open("/plain/crowd", "X-Caller: " + name))
                .toList();
        try {
            assertThat(caller.statuses("/plain/open", 20)).containsOnly(200);
            assertThat(Integer.parseInt(caller.get("/threads").body())).isLessThan(before + 50);
            for (Socket socket : waiting) {
                assertThat(socket.getInputStream().available()).isZero();
            }
            // A reset lets one of them through, which shows that they are waiting for a permit.
            stack.operator().form("/ratelimit/api/reset", "policy", "crowd", "key", name);
            assertThat(new String(firstAnswered(waiting).getInputStream().readNBytes(12), UTF_8))
                    .isEqualTo("HTTP/1.1 200");
        } finally {
            for (Socket socket : waiting) {
                socket.close();
            }
        }
    }

    private static boolean isAnswered(Socket socket) {
        return Local.io(() -> socket.getInputStream().available() > 0);
    }

    private static Socket firstAnswered(List<Socket> sockets) {
        Local.await("one is answered", PATIENCE, () -> sockets.stream().anyMatch(WithoutBlockingIT::isAnswered));
        return sockets.stream().filter(WithoutBlockingIT::isAnswered).findAny().orElseThrow();
    }

    @Test
    void noSlotLeaksInTenThousandDroppedRequests() {
        Local.race(4, worker -> {
            for (int i = 0; i < 2500; i++) {
                // In turn: in the middle of a stream, and at once, which may be before, during or after the decision.
                try (Socket socket =
                        stack.open(i % 2 == 0 ? "/stream" : "/hang", "X-Caller: " + name, "X-Plan: many")) {
                    if (i % 4 == 0) {
                        assertThat(socket.getInputStream().read()).isEqualTo('H');
                    }
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
            return true;
        });
        Local.await("every slot is free", PATIENCE, () -> stack.metric(HELD) == 0);
        assertThat(Stack.used(caller, "stream")).isGreaterThanOrEqualTo(2500 * 7);
        // With no plan the limit is one slot, so this needs all of them free in Redis.
        Local.await("Redis has freed them too", PATIENCE, () -> {
            try (Socket socket = stack.open("/stream", "X-Caller: " + name)) {
                return new String(socket.getInputStream().readNBytes(12), UTF_8).endsWith("200");
            }
        });
        Local.await("that slot is free", PATIENCE, () -> stack.metric(HELD) == 0);
    }

    @Test
    void aClientThatLeavesBeforeAnyAnswerFreesItsSlotAndPaysItsTrueCost() throws IOException {
        try (Socket socket = stack.open("/hang", "X-Caller: " + name)) {
            Local.await("it has its slot", PATIENCE, () -> stack.metric(HELD) == 1);
            assertThat(caller.statuses("/stream", 3)).containsOnly(429);
        }
        Local.await("it has paid", PATIENCE, () -> stack.metric(HELD) == 0 && Stack.used(caller, "stream") == 7);
    }

    @Test
    void norDoesADatabaseOrItsOutageBlock() {
        try (DatabaseProcess database = new DatabaseProcess(false).start();
                Stack.Node node = stack.start(
                                "ratelimit.jdbc.url=" + database.url(),
                                "ratelimit.jdbc.user=weir",
                                "ratelimit.jdbc.password=weir")
                        .awaitStart()) {
            assertThatLimitsHold(node);
            assertThat(database.number("select count(*) from weir_account")).isPositive();
            database.freeze();
            assertThatLimitsHold(node);
            assertThat(blockedInWeir(node)).isEmpty();
        }
    }

    @Test
    void norDoesAnOutageOfRedis() {
        Stack.REDIS.freeze();
        try {
            assertThatLimitsHold(stack.node());
        } finally {
            Stack.REDIS.thaw();
        }
        for (Stack each : Stack.values()) {
            Local.await("Redis is back", PATIENCE, () -> each.metric("ratelimit_store_up{store=\"redis\"}") == 1);
        }
    }

    private static void assertThatLimitsHold(Stack.Node node) {
        Http client = node.http().with("X-Caller", UUID.randomUUID().toString());
        assertThat(client.statuses("/plain/limited", 4)).containsExactly(200, 200, 200, 429);
        assertThat(client.statuses("/annotated/later", 3)).containsExactly(200, 200, 429);
        assertThat(client.statuses("/annotated/now", 3)).containsExactly(200, 200, 429);
        assertThat(client.statuses("/plain/serial", 3)).containsOnly(200);
    }
}
