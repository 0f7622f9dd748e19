package dev.weir.redis.internal;

import dev.weir.Algorithm;
import dev.weir.internal.policy.Quota;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.Claim;
import dev.weir.internal.store.Reading;
import dev.weir.internal.store.Verdict;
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

    private final Link link;

    RedissonAlgorithm(Link link) {
        this.link = link;
    }

    static boolean decides(Claim claim) {
        return claim.quotas.length == 1 && counts(claim.quotas[0]);
    }

    /** Where {@code RRateLimiter} is too old to be exact, the script's sliding window stands in for it. */
    static boolean counts(Quota quota) {
        return quota.algorithm == Algorithm.REDISSON && RedissonVersions.KEEPS_USAGE;
    }

    Verdict decide(Claim claim, String stem, boolean spend, long deadlineNanos, Backend store) throws RedisFailure {
        Quota quota = claim.quotas[0];
        if (quota.capacity == 0) {
            return verdict(claim, 0, false, null);
        }
        return link.await(
                () -> {
                    RRateLimiter limiter = link.rateLimiter(stem + quota.shape);
                    Supplier<CompletionStage<Verdict>> attempt = () -> configure(limiter, quota)
                            .thenCompose(unused -> limiter.availablePermitsAsync())
                            .thenCompose(available -> take(
                                    limiter, claim, available, spend && deadlineNanos - System.nanoTime() > 0, store));
                    return attempt.get()
                            .exceptionallyCompose(
                                    failure -> mend(limiter, failure).thenCompose(unused -> attempt.get()));
                },
                deadlineNanos);
    }

    private static CompletionStage<?> configure(RRateLimiter limiter, Quota quota) {
        return limiter.getConfigAsync()
                .thenCompose(stored -> isCurrent(stored, quota)
                        ? CompletableFuture.<Void>completedFuture(null)
                        : limiter.setRateAsync(RateLimiterArgs.of(RateType.OVERALL, quota.permits, quota.rate.period())
                                .keepAliveTime(keepAlive(quota))
                                .keepState(true)));
    }

    private static boolean isCurrent(@Nullable RateLimiterConfig stored, Quota quota) {
        return stored != null && Objects.equals(stored.getRate(), quota.permits);
    }

    private static CompletionStage<Verdict> take(
            RRateLimiter limiter, Claim claim, long available, boolean spend, Backend store) {
        Quota quota = claim.quotas[0];
        long used = quota.capacity - available;
        if (spend && claim.cost > 0 && !claim.neverFits()) {
            return limiter.tryAcquireAsync(claim.cost)
                    .thenApply(taken -> taken
                            ? verdict(claim, Math.min(quota.capacity, used + claim.cost), true, store)
                            : verdict(claim, Math.max(used, quota.capacity - claim.cost + 1), false, null));
        }
        // Counting the permits drops a key's expiry, and only tryAcquire sets it again.
        return limiter.expireAsync(keepAlive(quota))
                .thenApply(unused -> verdict(claim, used, claim.cost <= available, null));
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

    private static Duration keepAlive(Quota quota) {
        return quota.rate.period().plus(KEPT_LONGER);
    }

    private static Verdict verdict(Claim claim, long used, boolean fits, @Nullable Backend chargedIn) {
        Quota quota = claim.quotas[0];
        long retry = claim.neverFits() ? Reading.NEVER : fits ? 0 : quota.periodMicros;
        long wait = used > 0 ? quota.periodMicros : 0;
        return new Verdict(
                claim,
                new Reading[] {new Reading(quota, used, retry, wait, wait, 0, System.nanoTime(), 0)},
                0,
                false,
                chargedIn);
    }

    /** Redisson releases its oldest grants, whichever is meant, so a grant that has lapsed is not released. */
    void release(Verdict verdict, String stem, long deadlineNanos) throws RedisFailure {
        Reading receipt = verdict.readings[0];
        if ((System.nanoTime() - receipt.mark()) / 1000 < receipt.quota().periodMicros) {
            link.await(
                    () -> {
                        RRateLimiter limiter = link.rateLimiter(stem + receipt.quota().shape);
                        return limiter.releaseAsync(verdict.claim.cost)
                                .thenCompose(unused -> limiter.expireAsync(keepAlive(receipt.quota())))
                                .exceptionallyCompose(failure -> mend(limiter, failure));
                    },
                    deadlineNanos);
        }
    }

    void reset(Quota quota, String stem, long deadlineNanos) throws RedisFailure {
        link.await(() -> link.rateLimiter(stem + quota.shape).deleteAsync(), deadlineNanos);
    }
}
