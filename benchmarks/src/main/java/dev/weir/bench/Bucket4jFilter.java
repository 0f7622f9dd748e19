package dev.weir.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.ConsumptionProbe;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.github.bucket4j.distributed.proxy.optimization.Optimizations;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.lettuce.core.RedisClient;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The filter that a team would write for the example's search: a bucket for all, one for each caller, and a header. */
public final class Bucket4jFilter extends HttpFilter {
    private static final Duration SECOND = Duration.ofSeconds(1);

    private final Map<String, Bucket> buckets = new ConcurrentHashMap<>();
    private @Nullable ProxyManager<byte[]> redis;

    public Bucket4jFilter() {}

    @Override
    public void init() {
        String url = System.getenv("BUCKET4J_REDIS_URL");
        redis = url == null
                ? null
                : Bucket4jLettuce.casBasedBuilder(
                                RedisClient.create(url).connect(io.lettuce.core.codec.ByteArrayCodec.INSTANCE))
                        .expirationAfterWrite(ExpirationAfterWriteStrategy.basedOnTimeForRefillingBucketUpToMax(
                                Duration.ofSeconds(10)))
                        .build();
    }

    private Bucket bucket(String key) {
        List<io.github.bucket4j.Bandwidth> limits = new ArrayList<>(List.of(io.github.bucket4j.Bandwidth.builder()
                .capacity(1_000_000)
                .refillGreedy(1_000_000, SECOND)
                .build()));
        if (!key.equals("everyone")) {
            limits.add(io.github.bucket4j.Bandwidth.builder()
                    .capacity(1_000_000_000)
                    .refillIntervally(1_000_000_000, Duration.ofDays(30))
                    .build());
        }
        if (redis != null) {
            return redis.builder()
                    .withOptimization(Optimizations.batching())
                    .build(key.getBytes(UTF_8), () -> new BucketConfiguration(limits));
        }
        var local = Bucket.builder();
        limits.forEach(local::addLimit);
        return local.build();
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        for (String key : List.of("everyone", requireNonNullElse(request.getRemoteUser(), request.getRemoteAddr()))) {
            ConsumptionProbe probe = buckets.computeIfAbsent(key, this::bucket).tryConsumeAndReturnRemaining(1);
            response.addHeader(
                    "RateLimit",
                    "\"" + key + "\";r=" + probe.getRemainingTokens() + ";t="
                            + probe.getNanosToWaitForReset() / 1_000_000_000);
            if (!probe.isConsumed()) {
                response.sendError(429);
                return;
            }
        }
        response.setHeader(
                "RateLimit-Policy",
                "\"everyone\";q=1000000;w=1, \"search-1s\";q=1000000;w=1, \"search-1month\";q=1000000000");
        chain.doFilter(request, response);
    }
}
