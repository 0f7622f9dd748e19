package dev.weir.redis.internal;

import dev.weir.Algorithm;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import dev.weir.internal.store.RateResult;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateLimiterConfig;
import org.redisson.api.RateType;
import org.redisson.api.ratelimiter.RateLimiterArgs;

/**
 * The {@code redisson} algorithm. {@code RRateLimiter} keeps its limit in Redis and tells neither what is left nor
 * how long to wait, so a decision takes three round trips and names the whole period as its wait.
 */
final class RedissonAlgorithm {
    private static final Duration KEPT_LONGER = Duration.ofSeconds(1);

    private final RedisConnection connection;

    RedissonAlgorithm(RedisConnection connection) {
        this.connection = connection;
    }

    static boolean decides(PermitRequest permitRequest) {
        return permitRequest.rates.length == 1 && counts(permitRequest.rates[0]);
    }

    /** Where {@code RRateLimiter} is too old to be exact, the script's sliding window stands in for it. */
    static boolean counts(CompiledRate rate) {
        return rate.algorithm == Algorithm.REDISSON && RedissonVersions.KEEPS_USAGE;
    }

    PolicyResult decide(PermitRequest permitRequest, String stem, boolean spend, long deadlineNanos, Backend store)
            throws RedisFailure {
        CompiledRate rate = permitRequest.rates[0];
        if (rate.capacity == 0) {
            return policyResult(permitRequest, 0, false, null);
        }
        return connection.await(
                () -> {
                    RRateLimiter limiter = connection.rateLimiter(stem + rate.shape);
                    Supplier<CompletionStage<PolicyResult>> attempt = () -> configure(limiter, rate)
                            .thenCompose(unused -> limiter.availablePermitsAsync())
                            .thenCompose(available -> take(
                                    limiter,
                                    permitRequest,
                                    available,
                                    spend && deadlineNanos - System.nanoTime() > 0,
                                    store));
                    return attempt.get()
                            .exceptionallyCompose(
                                    failure -> mend(limiter, failure).thenCompose(unused -> attempt.get()));
                },
                deadlineNanos);
    }

    private static CompletionStage<?> configure(RRateLimiter limiter, CompiledRate rate) {
        return limiter.getConfigAsync()
                .thenCompose(stored -> isCurrent(stored, rate)
                        ? CompletableFuture.<Void>completedFuture(null)
                        : limiter.setRateAsync(RateLimiterArgs.of(RateType.OVERALL, rate.permits, rate.written.period())
                                .keepAliveTime(keepAlive(rate))
                                .keepState(true)));
    }

    private static boolean isCurrent(@Nullable RateLimiterConfig stored, CompiledRate rate) {
        return stored != null && Objects.equals(stored.getRate(), rate.permits);
    }

    private static CompletionStage<PolicyResult> take(
            RRateLimiter limiter, PermitRequest permitRequest, long available, boolean spend, Backend store) {
        CompiledRate rate = permitRequest.rates[0];
        long used = rate.capacity - available;
        if (spend && permitRequest.cost > 0 && !permitRequest.neverFits()) {
            return limiter.tryAcquireAsync(permitRequest.cost)
                    .thenApply(taken -> taken
                            ? policyResult(
                                    permitRequest, Math.min(rate.capacity, used + permitRequest.cost), true, store)
                            : policyResult(
                                    permitRequest,
                                    Math.max(used, rate.capacity - permitRequest.cost + 1),
                                    false,
                                    null));
        }
        // Counting the permits drops a key's expiry, and only tryAcquire sets it again.
        return limiter.expireAsync(keepAlive(rate))
                .thenApply(unused -> policyResult(permitRequest, used, permitRequest.cost <= available, null));
    }

    /** Faults that stop the script before it takes anything, so that trying again cannot charge twice. */
    private static CompletionStage<Boolean> mend(RRateLimiter limiter, Throwable failure) {
        if (Stream.of("not initialized", "exceed defined rate").anyMatch(text -> RedisFailure.says(failure, text))) {
            return CompletableFuture.completedFuture(true);
        }
        boolean overwritten = Stream.of("WRONGTYPE", "attempt to", "For input string")
                .anyMatch(text -> RedisFailure.says(failure, text));
        return overwritten ? limiter.deleteAsync() : CompletableFuture.failedFuture(failure);
    }

    private static Duration keepAlive(CompiledRate rate) {
        return rate.written.period().plus(KEPT_LONGER);
    }

    private static PolicyResult policyResult(
            PermitRequest permitRequest, long used, boolean fits, @Nullable Backend chargedIn) {
        CompiledRate rate = permitRequest.rates[0];
        long retry = permitRequest.neverFits() ? RateResult.NEVER : fits ? 0 : rate.periodMicros;
        long wait = used > 0 ? rate.periodMicros : 0;
        return new PolicyResult(
                permitRequest,
                new RateResult[] {new RateResult(rate, used, retry, wait, wait, 0, System.nanoTime(), 0)},
                0,
                false,
                chargedIn);
    }

    /** Redisson releases its oldest grants, whichever is meant, so a grant that has lapsed is not released. */
    void release(PolicyResult policyResult, String stem, long deadlineNanos) throws RedisFailure {
        RateResult receipt = policyResult.rateResults[0];
        if ((System.nanoTime() - receipt.mark()) / 1000 < receipt.rate().periodMicros) {
            connection.await(
                    () -> {
                        RRateLimiter limiter = connection.rateLimiter(stem + receipt.rate().shape);
                        return limiter.releaseAsync(policyResult.permitRequest.cost)
                                .thenCompose(unused -> limiter.expireAsync(keepAlive(receipt.rate())))
                                .exceptionallyCompose(failure -> mend(limiter, failure));
                    },
                    deadlineNanos);
        }
    }

    void reset(CompiledRate rate, String stem, long deadlineNanos) throws RedisFailure {
        connection.await(() -> connection.rateLimiter(stem + rate.shape).deleteAsync(), deadlineNanos);
    }
}
