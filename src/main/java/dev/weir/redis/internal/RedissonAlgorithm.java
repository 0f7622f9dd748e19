package dev.weir.redis.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.weir.Algorithm;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.RateResult;
import dev.weir.internal.account.Receipt;
import dev.weir.internal.account.Settler;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.support.MicroClock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;
import org.redisson.api.ratelimiter.RateLimiterArgs;

/**
 * The {@code redisson} algorithm. {@code RRateLimiter} keeps its limit in Redis and tells neither what is left nor how
 * long to wait, so a decision takes three round trips and a refusal four.
 */
final class RedissonAlgorithm {
    private static final Duration KEPT_LONGER = Duration.ofSeconds(1);

    private final Script waitScript;
    private final Settler settler;

    RedissonAlgorithm(Script waitScript, Settler settler) {
        this.waitScript = waitScript;
        this.settler = settler;
    }

    static boolean decides(PermitRequest asked) {
        return asked.rates.length == 1 && asked.rates[0].algorithm == Algorithm.REDISSON;
    }

    Limiter limiter(Calls calls, String stem, PermitRequest asked) {
        return new Limiter(calls, stem + asked.rates[0].shape, asked);
    }

    /** One request's {@code RRateLimiter}. All runs on the connection's thread. */
    final class Limiter {
        private final Calls calls;
        private final String key;
        private final PermitRequest asked;
        private final CompiledRate rate;
        private final Duration keepAlive;
        private final RRateLimiter limiter;

        private Limiter(Calls calls, String key, PermitRequest asked) {
            this.calls = calls;
            this.key = key;
            this.asked = asked;
            this.rate = asked.rates[0];
            this.keepAlive = rate.written.period().plus(KEPT_LONGER);
            this.limiter = calls.connection.rateLimiter(key);
        }

        CompletableFuture<PolicyResult> decide(boolean spend) {
            if (rate.capacity == 0) {
                return refuse(0);
            }
            Supplier<CompletableFuture<PolicyResult>> attempt =
                    () -> available().thenCompose(available -> take(available, spend));
            return attempt.get().exceptionallyCompose(failure -> mend(failure).thenCompose(unused -> attempt.get()));
        }

        private CompletableFuture<Long> available() {
            RateLimiterArgs wanted = RateLimiterArgs.of(RateType.OVERALL, rate.permits, rate.written.period())
                    .keepAliveTime(keepAlive)
                    .keepState(true);
            return calls.send(key, limiter::getConfigAsync)
                    .thenCompose(stored -> stored != null && Objects.equals(stored.getRate(), rate.permits)
                            ? CompletableFuture.<Void>completedFuture(null)
                            : calls.send(key, () -> limiter.setRateAsync(wanted)))
                    .thenCompose(unused -> calls.send(key, limiter::availablePermitsAsync));
        }

        private CompletableFuture<PolicyResult> take(long available, boolean spend) {
            long used = rate.capacity - available;
            if (spend && asked.cost > 0 && !asked.neverFits()) {
                return calls.send(key, () -> limiter.tryAcquireAsync(asked.cost))
                        .thenCompose(taken -> taken
                                ? completedFuture(PolicyResult.charged(
                                        asked,
                                        results(Math.min(rate.capacity, used + asked.cost), 0),
                                        Receipt.NONE,
                                        settler))
                                : refuse(Math.max(used, rate.capacity - asked.cost + 1)));
            }
            return renewExpiry().thenCompose(unused -> asked.cost <= available ? uncharged(used, 0) : refuse(used));
        }

        /** Counting or releasing permits drops a key's expiry, and only {@code tryAcquire} sets it again. */
        private CompletableFuture<Boolean> renewExpiry() {
            return calls.send(key, () -> limiter.expireAsync(keepAlive));
        }

        private CompletableFuture<PolicyResult> refuse(long used) {
            if (asked.neverFits()) {
                return uncharged(used, RateResult.NEVER);
            }
            Object[] arguments = Script.arguments(
                    System.currentTimeMillis(),
                    rate.periodMicros / 1000,
                    Math.max(1, rate.shortfall(used, asked.cost)));
            return calls.<Long>eval(waitScript, RedissonVersions.NUMBER, List.of(key + ":permits"), arguments)
                    .thenCompose(millis -> uncharged(used, millis * 1000));
        }

        private CompletableFuture<PolicyResult> uncharged(long used, long retryMicros) {
            return completedFuture(PolicyResult.uncharged(asked, results(used, retryMicros), 0, false));
        }

        private RateResult[] results(long used, long retryMicros) {
            long reset = used > 0 ? rate.periodMicros : 0;
            long more = retryMicros > 0 ? Math.min(retryMicros, reset) : reset;
            return new RateResult[] {new RateResult(rate, used, retryMicros, more, reset, 0, MicroClock.SYSTEM.now(), 0)
            };
        }

        /** Faults that stop the script before it takes anything, so that trying again cannot charge twice. */
        private CompletableFuture<Boolean> mend(Throwable failure) {
            if (RedisErrors.says(failure, "not initialized|exceed defined rate")) {
                return completedFuture(true);
            }
            return RedisErrors.says(failure, "WRONGTYPE|attempt to|For input string") ? reset() : failedFuture(failure);
        }

        /** Redisson releases its oldest charges, whichever is meant, so a charge that has lapsed is not released. */
        CompletableFuture<Boolean> release(PolicyResult charge) {
            if (MicroClock.SYSTEM.now() - charge.rateResults[0].receipt().mark() >= rate.periodMicros) {
                return completedFuture(true);
            }
            return calls.send(key, () -> limiter.releaseAsync(asked.cost))
                    .thenCompose(unused -> renewExpiry())
                    .exceptionallyCompose(this::mend);
        }

        /** {@code RRateLimiter} takes no charge of an earlier time, nor more than it has left. */
        CompletableFuture<Boolean> add(long permits) {
            return available()
                    .thenCompose(available -> available <= 0
                            ? renewExpiry()
                            : calls.send(key, () -> limiter.tryAcquireAsync(Math.min(available, permits))));
        }

        CompletableFuture<Boolean> reset() {
            return calls.send(key, limiter::deleteAsync);
        }
    }
}
