package dev.weir;

import static java.util.stream.Collectors.joining;

import dev.weir.config.Policies;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.PolicyMetrics;
import dev.weir.internal.store.Backend;
import dev.weir.internal.support.Resources;
import dev.weir.internal.support.Warnings;
import dev.weir.testing.Local;
import java.io.StringReader;
import java.time.Duration;
import java.util.Properties;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What many tests need. */
public final class Fixtures {
    public static final Duration MICROSECOND = Duration.ofNanos(1000);

    private Fixtures() {}

    /** Settings from lines that leave out "ratelimit.". */
    public static Properties settings(String... lines) {
        return load(Stream.of(lines).map(line -> "ratelimit." + line).collect(joining("\n")));
    }

    public static Properties load(String file) {
        Properties properties = new Properties();
        return Local.io(() -> {
            properties.load(new StringReader(file));
            return properties;
        });
    }

    /** A limiter whose policies are lines that leave out "ratelimit.policy.". */
    public static RateLimiter limiter(Store store, String... lines) {
        return withPolicies(RateLimiter.builder(store), lines);
    }

    public static RateLimiter limiter(Store store, RateLimitListener listener, String... lines) {
        return withPolicies(RateLimiter.builder(store).listener(listener), lines);
    }

    private static RateLimiter withPolicies(RateLimiter.Builder builder, String... lines) {
        return builder.policies(Policies.from(settings(Stream.of(lines)
                        .map(line -> "policy." + onThisRedisson(line))
                        .toArray(String[]::new))))
                .build();
    }

    /** How many of some tries are admitted. */
    public static int admitted(RateLimiter limiter, String policy, String key, int tries) {
        return (int) IntStream.range(0, tries)
                .filter(i -> limiter.tryAcquire(policy, key).allowed())
                .count();
    }

    /** How many are admitted when threads race, each with some tries. */
    public static int admittedInRace(int threads, int tries, IntFunction<Decision> attempt) {
        return Local.race(threads, thread -> (int) IntStream.range(0, tries)
                        .filter(i -> attempt.apply(thread).allowed())
                        .count())
                .stream()
                .mapToInt(n -> n)
                .sum();
    }

    /** Text made of pieces that matter to a parser, and now and then of any character. */
    public static String soup(Random random, String... pieces) {
        return IntStream.range(0, random.nextInt(9))
                .mapToObj(i -> random.nextInt(12) == 0
                        ? String.valueOf((char) random.nextInt(0x10000))
                        : pieces[random.nextInt(pieces.length)])
                .collect(joining());
    }

    /** A policy of this name, for reaching what a store keeps under it. */
    public static CompiledPolicy compiled(String name) {
        return new CompiledPolicy(
                Policy.named(name).rate("1/s").build().definition(), new PolicyMetrics(), new Warnings());
    }

    /** The store's contract also runs on a Redisson that is too old for its own algorithm. */
    private static String onThisRedisson(String line) {
        return Resources.hasClass("org.redisson.api.ratelimiter.RateLimiterArgs")
                ? line
                : line.replaceFirst("(?i)algorithm=redisson", "algorithm=sliding-window");
    }

    private record Of(Backend backend) implements Store {
        @Override
        public void close() {
            backend.close();
        }
    }

    public static Store storeOf(Backend backend) {
        return new Of(backend);
    }
}
