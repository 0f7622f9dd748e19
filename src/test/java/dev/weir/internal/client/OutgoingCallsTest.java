package dev.weir.internal.client;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.weir.Decision;
import dev.weir.Fixtures;
import dev.weir.RateLimitListener;
import dev.weir.RateLimiter;
import dev.weir.TestClock;
import dev.weir.config.internal.Sources;
import dev.weir.http.internal.Rejection;
import dev.weir.rest.RateLimitFeature;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.Components;
import dev.weir.runtime.internal.Weir;
import dev.weir.testing.Local;
import jakarta.ws.rs.client.Client;
import jakarta.ws.rs.client.ClientBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The JDK's client and Jersey's, before a partner that answers as each request asks. */
class OutgoingCallsTest {
    private final HttpServer partner =
            Local.io(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
    private final String base =
            "http://" + Local.HOST + ":" + partner.getAddress().getPort();
    private final AtomicInteger arrived = new AtomicInteger();
    private final TestClock clock = new TestClock();
    private final List<String> callers = new CopyOnWriteArrayList<>();
    private Application.Member member;

    private RateLimiter start(String... settings) {
        partner.createContext("/", exchange -> {
            arrived.incrementAndGet();
            String stop = exchange.getRequestHeaders().getFirst("X-Stop");
            exchange.getResponseHeaders().set("Retry-After", String.valueOf(stop));
            exchange.getResponseHeaders().set("X-Cost", "7");
            exchange.sendResponseHeaders(stop == null ? 200 : 429, -1);
            exchange.close();
        });
        partner.start();
        Properties properties =
                Fixtures.load(Stream.concat(Stream.of("urls=" + Local.HOST + "/v1/*"), Stream.of(settings))
                        .map("ratelimit.policy.partner."::concat)
                        .collect(joining("\n")));
        RateLimitListener listener = new RateLimitListener() {
            @Override
            public void onGranted(String policy, String caller, Decision decision) {
                callers.add(caller);
            }
        };
        member = Application.adopt(Weir.start(
                Sources.of(properties),
                new Components() {
                    @Override
                    public <T> List<T> all(Class<T> type) {
                        return Stream.of(listener)
                                .filter(type::isInstance)
                                .map(type::cast)
                                .toList();
                    }

                    @Override
                    public InstantSource memoryClock() {
                        return clock;
                    }
                },
                List.of()));
        return member.weir().limiter;
    }

    @AfterEach
    void stop() {
        Optional.ofNullable(member).ifPresent(Application.Member::close);
        partner.stop(0);
    }

    private HttpRequest request(String path, String... headers) {
        return HttpRequest.newBuilder(URI.create(base + path))
                .headers(Stream.concat(Stream.of("Accept", "*/*"), Stream.of(headers))
                        .toArray(String[]::new))
                .build();
    }

    private int send(HttpClient client, String path, String... headers) {
        return Local.io(() -> client.send(request(path, headers), HttpResponse.BodyHandlers.discarding())
                .statusCode());
    }

    @Test
    void aPauseHoldsForOneKeyAndThatKeyIsNeverInClear() {
        HttpClient client = start("rate=100/s", "key=header:Authorization").limit(HttpClient.newHttpClient());
        assertThat(send(client, "/v1/a", "Authorization", "Bearer secret", "X-Stop", "4"))
                .isEqualTo(429);
        assertThatThrownBy(() -> send(client, "/v1/a", "Authorization", "Bearer secret"))
                .hasMessage("Too many requests. Try again in 4 s.");
        assertThat(arrived).hasValue(1);
        assertThat(send(client, "/v1/a", "Authorization", "Bearer other")).isEqualTo(200);
        assertThat(send(client, "/v2/a", "Authorization", "Bearer secret")).isEqualTo(200);
        clock.advance(ofSeconds(4));
        assertThat(send(client, "/v1/a", "Authorization", "Bearer secret")).isEqualTo(200);
        assertThat(callers).hasSize(3).allMatch(caller -> caller.matches("header:authorization=#\\p{XDigit}+"));
    }

    @Test
    void answersCanBeIgnored() {
        HttpClient client = start("rate=100/s", "max-pause=0s").limit(HttpClient.newHttpClient());
        send(client, "/v1/a", "X-Stop", "4");
        assertThat(send(client, "/v1/a")).isEqualTo(200);
    }

    @Test
    void aThousandCallsWaitWithoutThreadsAndLeaveOneAtATime() {
        HttpClient client = start("rate=600/min", "max-wait=5min").limit(HttpClient.newHttpClient());
        send(client, "/v1/a", "X-Stop", "4");
        int threads = Thread.activeCount();
        List<CompletableFuture<HttpResponse<Void>>> calls = IntStream.range(0, 1000)
                .mapToObj(i -> client.sendAsync(request("/v1/a"), HttpResponse.BodyHandlers.discarding()))
                .toList();
        assertThat(Thread.activeCount()).isLessThan(threads + 20);
        clock.advance(ofSeconds(4));
        for (int i = 0; i < 5; i++) {
            assertThat(calls.get(i)).succeedsWithin(ofSeconds(20));
            assertThat(arrived).hasValue(i + 2);
            Local.sleep(ofMillis(20));
            clock.advance(ofMillis(100));
        }
        calls.forEach(call -> call.cancel(true));
    }

    @Test
    void theTrueCostComesFromTheAnswerAndAFailureFreesItsSlot() {
        RateLimiter limiter =
                start("rate=1000/h", "cost=100", "settle-from=response-header:X-Cost", "max-concurrent=1");
        HttpClient client = limiter.limit(HttpClient.newHttpClient());
        send(client, "/v1/a");
        send(client, "/v1/a");
        assertThat(limiter.peek("partner", "any").remaining()).isEqualTo(986);
        partner.stop(0);
        for (int i = 0; i < 2; i++) {
            assertThatThrownBy(() -> send(client, "/v1/a")).hasCauseInstanceOf(IOException.class);
            assertThatThrownBy(() -> client.sendAsync(request("/v1/a"), HttpResponse.BodyHandlers.discarding())
                            .join())
                    .hasCauseInstanceOf(IOException.class);
        }
    }

    @Test
    void aJakartaRestClientObeysAndFreesItsSlotAfterAFailure() {
        start("rate=100/s", "max-concurrent=1");
        try (Client client = ClientBuilder.newClient().register(RateLimitFeature.class)) {
            assertThat(client.target(base + "/v1/a")
                            .request()
                            .header("X-Stop", "4")
                            .get()
                            .getStatus())
                    .isEqualTo(429);
            assertThatThrownBy(() -> client.target(base + "/v1/a").request().get())
                    .satisfies(thrown ->
                            assertThat(Rejection.causing(thrown).retrySeconds()).isEqualTo(4));
            clock.advance(ofSeconds(4));
            partner.stop(0);
            for (int i = 0; i < 2; i++) {
                assertThatThrownBy(() -> client.target(base + "/v1/a").request().get())
                        .hasCauseInstanceOf(IOException.class);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "key=ip, an outgoing request has no ip",
        "paths=/a, charged twice",
        "settle-from=result, from the answer",
        "exempt=private, only for requests that come in"
    })
    void whatCannotWorkDoesNotStart(String setting, String message) {
        assertThatThrownBy(() -> start("rate=1/s", setting)).hasMessageContaining(message);
    }
}
