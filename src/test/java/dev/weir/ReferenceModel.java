package dev.weir;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/**
 * One caller's usage, worked out the slow and obvious way from a list of grants. Where the design leaves room (a
 * shared entry of a large sliding window, a refund to a token bucket) it gives the least and the most that may be in
 * use; everywhere else the two are equal.
 */
final class ReferenceModel {
    static final class Grant {
        final long time;
        final long cost;
        final long windowEnd;
        boolean refunded;

        Grant(long time, long cost, long windowEnd) {
            this.time = time;
            this.cost = cost;
            this.windowEnd = windowEnd;
        }
    }

    private final Algorithm algorithm;
    private final long period;
    private final long refill;
    private final long lateness;
    private final List<Grant> grants = new ArrayList<>();

    ReferenceModel(Algorithm algorithm, long periodMicros, long refill, boolean mayShareEntries) {
        this.algorithm = algorithm;
        this.period = periodMicros;
        this.refill = refill;
        this.lateness = mayShareEntries ? periodMicros / 100 : 0;
    }

    Grant grant(long now, long cost) {
        long end = algorithm == Algorithm.CALENDAR
                ? (now / period + 1) * period
                : grants.stream()
                        .filter(earlier -> !earlier.refunded && earlier.windowEnd > now)
                        .mapToLong(earlier -> earlier.windowEnd)
                        .findFirst()
                        .orElse(now + period);
        Grant grant = new Grant(now, cost, end);
        grants.add(grant);
        return grant;
    }

    void reset() {
        grants.clear();
    }

    long leastUsed(long now) {
        return algorithm == Algorithm.TOKEN_BUCKET ? debt(now, false) : counted(now, 0);
    }

    long mostUsed(long now) {
        return algorithm == Algorithm.TOKEN_BUCKET ? debt(now, true) : counted(now, lateness);
    }

    private long counted(long now, long late) {
        return grants.stream()
                .filter(grant -> !grant.refunded
                        && now < (algorithm == Algorithm.SLIDING_WINDOW ? grant.time + period + late : grant.windowEnd))
                .mapToLong(grant -> grant.cost)
                .sum();
    }

    /** Replays the grants through a bucket, in exact fractions of a token. */
    private long debt(long now, boolean withRefunded) {
        BigInteger token = BigInteger.valueOf(period);
        BigInteger debt = BigInteger.ZERO;
        long then = 0;
        for (Grant grant : grants) {
            if (withRefunded || !grant.refunded) {
                debt = drained(debt, grant.time - then).add(token.multiply(BigInteger.valueOf(grant.cost)));
                then = grant.time;
            }
        }
        return drained(debt, now - then)
                .add(token)
                .subtract(BigInteger.ONE)
                .divide(token)
                .longValueExact();
    }

    private BigInteger drained(BigInteger debt, long micros) {
        return debt.subtract(BigInteger.valueOf(micros).multiply(BigInteger.valueOf(refill)))
                .max(BigInteger.ZERO);
    }
}
