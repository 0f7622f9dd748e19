package dev.weir.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Http;
import dev.weir.testing.Local;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The simulation tests the controller. This shows that each stack puts it before its requests. */
class OverloadIT {
    @SuppressWarnings("FutureReturnValueIgnored") // A flood waits for no answer.
    @ParameterizedTest
    @EnumSource(Stack.class)
    void aFloodIsShedAndAModestCallerIsServed(Stack stack) {
        Http flooder = stack.newCaller();
        Http modest = stack.newCaller();
        assertThat(modest.statuses("/work", 5)).containsOnly(200);
        HttpClient client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        HttpRequest request = HttpRequest.newBuilder(URI.create(flooder.base() + "/work"))
                .headers(flooder.headers().toArray(String[]::new))
                .build();
        Queue<HttpResponse<String>> shed = new ConcurrentLinkedQueue<>();
        ScheduledExecutorService flood = Executors.newSingleThreadScheduledExecutor();
        try {
            // The route can do 80 a second.
            flood.scheduleAtFixedRate(
                    () -> client.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                            .thenAccept(answer -> {
                                if (answer.statusCode() != 200) {
                                    shed.add(answer);
                                }
                            }),
                    0,
                    5,
                    TimeUnit.MILLISECONDS);
            Local.await("the flood is shed", Duration.ofMinutes(1), () -> shed.size() > 100);
            assertThat(modest.get("/work").status()).isEqualTo(200);
            assertThat(stack.operator().get("/ratelimit/api/state").body()).contains("\"routes\":[\"GET /work\"]");
        } finally {
            flood.shutdownNow();
        }
        assertThat(shed).extracting(HttpResponse::statusCode).containsOnly(503);
        assertThat(shed.stream()
                        .map(answer ->
                                answer.headers().firstValue("Retry-After").orElseThrow())
                        .distinct())
                .hasSizeGreaterThan(1);
        assertThat(stack.metric("ratelimit_overload_shed_total{class=\"normal\"}"))
                .isGreaterThan(100);
        Local.await(
                "shedding has ended",
                Duration.ofMinutes(1),
                () -> stack.metric("ratelimit_overload_limit") == 0
                        && stack.metric("ratelimit_overload_in_progress") == 0);
    }
}
