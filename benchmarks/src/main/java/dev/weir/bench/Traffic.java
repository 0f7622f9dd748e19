package dev.weir.bench;

import dev.weir.testing.Local;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Requests that arrive at random moments, whether or not earlier ones have been answered. Times are in seconds. */
final class Traffic {
    /** A client gives up after this long. */
    static final Duration PATIENCE = Duration.ofSeconds(5);

    final Random random = new Random(1);
    private final List<Planned> plan = new ArrayList<>();

    private record Planned(double at, String caller, String path) {}

    /** The status is 0 if the client gave up. The latency counts from the moment at which the request was due. */
    record Outcome(double at, String caller, int status, double latency) {
        boolean isServed() {
            return status == 200;
        }
    }

    /** What became of the requests. */
    record Outcomes(List<Outcome> all) {
        Outcomes between(double from, double to) {
            return where(one -> one.at >= from && one.at < to);
        }

        Outcomes of(String caller) {
            return where(one -> one.caller.equals(caller));
        }

        Outcomes where(Predicate<Outcome> test) {
            return new Outcomes(all.stream().filter(test).toList());
        }

        long served() {
            return all.stream().filter(Outcome::isServed).count();
        }

        double percentServed() {
            return 100.0 * (double) served() / all.size();
        }

        /** That of the served requests, or NaN if there is none. */
        double p99Millis() {
            return all.stream()
                    .filter(Outcome::isServed)
                    .mapToDouble(one -> 1000 * one.latency)
                    .sorted()
                    .skip((long) (0.99 * (double) served()))
                    .findFirst()
                    .orElse(Double.NaN);
        }
    }

    Traffic add(String caller, Supplier<String> path, double perSecond, double from, double to) {
        for (double at = from + random.nextExponential() / perSecond;
                at < to;
                at += random.nextExponential() / perSecond) {
            plan.add(new Planned(at, caller, path.get()));
        }
        return this;
    }

    Outcomes sendTo(String base) {
        HttpClient client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .executor(Runnable::run)
                .build();
        // The client's own first request is slow, which is no fault of the server.
        Local.io(() -> client.send(
                HttpRequest.newBuilder(URI.create(base + "/ready")).build(), HttpResponse.BodyHandlers.discarding()));
        long start = System.nanoTime();
        Stream<CompletableFuture<Outcome>> sent = plan.stream()
                .sorted(Comparator.comparingDouble(Planned::at))
                .map(one -> {
                    long due = start + (long) (one.at * 1e9);
                    LockSupport.parkNanos(due - System.nanoTime());
                    return client.sendAsync(
                                    HttpRequest.newBuilder(URI.create(base + one.path))
                                            .header("X-Caller", one.caller)
                                            .timeout(PATIENCE)
                                            .build(),
                                    HttpResponse.BodyHandlers.discarding())
                            .handle((answer, failure) -> new Outcome(
                                    one.at,
                                    one.caller,
                                    answer == null ? 0 : answer.statusCode(),
                                    (double) (System.nanoTime() - due) / 1e9));
                });
        return new Outcomes(sent.toList().stream().map(CompletableFuture::join).toList());
    }
}
