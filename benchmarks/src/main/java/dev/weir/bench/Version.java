package dev.weir.bench;

import dev.weir.Algorithm;
import dev.weir.Decision;
import dev.weir.Policy;
import dev.weir.RateLimiter;
import dev.weir.Store;
import dev.weir.memory.InMemoryStore;
import dev.weir.redis.RedisStore;
import dev.weir.testing.Local;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;

/**
 * Weir as it is in this tree or in the latest release. Each has a class loader of its own, so what crosses over is the
 * JDK's types alone.
 */
enum Version {
    TODAY,
    RELEASED;

    /** The system property in which bin/bench names the released JAR. */
    static final String JAR = "released.jar";

    /** Takes a permit for a caller. It uses the public API alone, because only that is the same in both versions. */
    public static final class Node implements Predicate<String>, Runnable {
        private final Optional<RedissonClient> client;
        private final Store store;
        private final RateLimiter limiter;

        /** Without the text of a Redisson file, it counts in memory. */
        public Node(String redisson, String rate, String algorithm) {
            // Redisson's default codec needs Kryo, which is not on the class path.
            this.client = redisson.isEmpty()
                    ? Optional.empty()
                    : Optional.of(Redisson.create(Config.fromYAML(redisson).setCodec(StringCodec.INSTANCE)));
            this.store = client.<Store>map(RedisStore.builder().timeout(Duration.ofSeconds(3))::using)
                    .orElseGet(InMemoryStore::create);
            this.limiter = RateLimiter.builder(store)
                    .policy(Policy.named("api")
                            .rate(rate)
                            .algorithm(Algorithm.valueOf(algorithm))
                            .build())
                    .build();
        }

        @Override
        public boolean test(String caller) {
            Decision decision = limiter.tryAcquire("api", caller);
            return decision.allowed() && !decision.degraded();
        }

        /** Closes it. */
        @Override
        public void run() {
            limiter.close();
            store.close();
            client.ifPresent(RedissonClient::shutdown);
        }
    }

    /** A {@link Node} of this version. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The other loader's Node is not this one's.
    <T extends Predicate<String> & Runnable> T open(String redisson, String rate, String algorithm) {
        return Local.io(() -> {
            URLClassLoader loader = new URLClassLoader(classPath(), ClassLoader.getPlatformClassLoader());
            Thread.currentThread().setContextClassLoader(loader);
            return (T) loader.loadClass(Node.class.getName())
                    .getConstructor(String.class, String.class, String.class)
                    .newInstance(redisson, rate, algorithm);
        });
    }

    private URL[] classPath() {
        Path today = Path.of(Local.io(() ->
                Policy.class.getProtectionDomain().getCodeSource().getLocation().toURI()));
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(entry -> Path.of(entry).toAbsolutePath())
                .map(entry -> this == RELEASED && entry.equals(today) ? Path.of(System.getProperty(JAR)) : entry)
                .map(entry -> Local.io(() -> entry.toUri().toURL()))
                .toArray(URL[]::new);
    }
}
