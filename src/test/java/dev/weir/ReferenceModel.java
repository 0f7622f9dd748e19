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
        long cost;
        final long windowEnd;
        final long refill;
        boolean refunded;

        Grant(long time, long cost, long windowEnd, long refill) {
            this.refill = refill;
            this.time = time;
            this.cost = cost;
            this.windowEnd = windowEnd;
        }
    }

    private final Algorithm algorithm;
    private final long period;
    private final long[] refills;
    private final long lateness;
    private final List<Grant> grants = new ArrayList<>();

    ReferenceModel(Algorithm algorithm, long periodMicros, long[] refills, boolean mayShareEntries) {
        this.algorithm = algorithm;
        this.period = periodMicros;
        this.refills = refills;
        this.lateness = mayShareEntries ? periodMicros / 100 : 0;
    }

    Grant grant(long now, long cost, int plan) {
        long end = algorithm == Algorithm.CALENDAR
                ? (now / period + 1) * period
                : grants.stream()
                        .filter(earlier -> !earlier.refunded && earlier.windowEnd > now)
                        .mapToLong(earlier -> earlier.windowEnd)
                        .findFirst()
                        .orElse(now + period);
        Grant grant = new Grant(now, cost, end, refills[plan]);
        grants.add(grant);
        return grant;
    }

    /** A true cost below the estimate is a refund of the difference. */
    void lower(Grant grant, long trueCost) {
        Grant unused = new Grant(grant.time, grant.cost - trueCost, grant.windowEnd, grant.refill);
        unused.refunded = true;
        if (grants.contains(grant)) {
            grants.add(grants.indexOf(grant), unused);
        }
        grant.cost = trueCost;
        grant.refunded = trueCost == 0;
    }

    void reset() {
        grants.clear();
    }

    long leastUsed(long now, int plan) {
        return algorithm == Algorithm.TOKEN_BUCKET ? debt(now, plan, false) : counted(now, 0);
    }

    long mostUsed(long now, int plan) {
        return algorithm == Algorithm.TOKEN_BUCKET ? debt(now, plan, true) : counted(now, lateness);
    }

    private long counted(long now, long late) {
        return grants.stream()
                .filter(grant -> !grant.refunded
                        && now < (algorithm == Algorithm.SLIDING_WINDOW ? grant.time + period + late : grant.windowEnd))
                .mapToLong(grant -> grant.cost)
                .sum();
    }

    /**
     * Replays the grants through a bucket, in exact fractions of a token. Each span refills at the rate of the plan
     * that ends it. A refund ends a span too, so after one the least is by the faster plan and the most by the slower.
     */
    private long debt(long now, int plan, boolean withRefunded) {
        long bound = withRefunded ? Math.min(refills[0], refills[1]) : Math.max(refills[0], refills[1]);
        boolean exact = grants.stream().noneMatch(grant -> grant.refunded);
        BigInteger token = BigInteger.valueOf(period);
        BigInteger debt = BigInteger.ZERO;
        long then = 0;
        long lastRefill = 0;
        for (Grant grant : grants) {
            if (withRefunded || !grant.refunded) {
                debt = drained(
                                kept(debt, grant.time - then, lastRefill),
                                grant.time - then,
                                exact ? grant.refill : bound)
                        .add(token.multiply(BigInteger.valueOf(grant.cost)));
                then = grant.time;
                lastRefill = withRefunded ? 0 : grant.refill;
            }
        }
        return drained(kept(debt, now - then, lastRefill), now - then, exact ? refills[plan] : bound)
                .add(token)
                .subtract(BigInteger.ONE)
                .divide(token)
                .longValueExact();
    }

    /** A store may forget a bucket once it is full under the plan that last charged it. */
    private static BigInteger kept(BigInteger debt, long micros, long lastRefill) {
        return drained(debt, micros, lastRefill).signum() == 0 ? BigInteger.ZERO : debt;
    }

    private static BigInteger drained(BigInteger debt, long micros, long refill) {
        return debt.subtract(BigInteger.valueOf(micros).multiply(BigInteger.valueOf(refill)))
                .max(BigInteger.ZERO);
    }
}
