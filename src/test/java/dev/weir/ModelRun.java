package dev.weir;

import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntFunction;

/**
 * One seeded run of random costs, looks, waits, refunds, true costs, slots, bans, resets and changes of limit, checked
 * against the model.
 */
final class ModelRun {
    private final Random random;
    private final TestClock clock;
    private final RateLimiter limiter;
    private final ReferenceModel model;
    private final String caller;
    private final long period;
    private final long ban;
    private final boolean refunds;

    /** A bucket's key ends when it is full under the plan that last charged it, which can be before this plan's wait. */
    private final boolean hasTwoRefills;

    private final long[] capacities;
    private final IdentityHashMap<Decision, ReferenceModel.Grant> grants = new IdentityHashMap<>();
    private final IdentityHashMap<Decision, Integer> plans = new IdentityHashMap<>();
    private final List<Decision> decisions = new ArrayList<>();
    private final long maxHold;
    private final int[] slots;
    /** The admitted calls that are not released, with when their slots end anyway. */
    private final IdentityHashMap<Decision, Long> running = new IdentityHashMap<>();
    /** The admitted calls that are neither refunded nor set to their true cost. */
    private final IdentityHashMap<Decision, Long> estimates = new IdentityHashMap<>();

    private int plan;
    private long bannedUntil;

    ModelRun(Store store, TestClock clock, Algorithm algorithm, long seed) {
        this.random = new Random(seed * 0x9E3779B97F4A7C15L);
        this.clock = clock;
        this.caller = "seed" + seed;
        long scale = pick(5, 40, 100, 5000, 1_000_000_000_000L);
        long millis = algorithm == Algorithm.CALENDAR
                ? pick(60_000, 3_600_000, 86_400_000)
                : pick(1, 7, 1000, 60_000, 366 * 86_400_000L);
        this.period = millis * 1000;
        this.ban = random.nextInt(3) == 0 ? pick(1, millis / 2 + 1, millis) * 1000 : 0;
        this.refunds = random.nextBoolean();
        this.capacities = new long[] {random.nextLong(scale) + 1, random.nextLong(scale) + 1};
        long refill = random.nextLong(scale / 2, scale) + 1;
        long[] refills = {refill, random.nextInt(3) == 0 ? refill : random.nextLong(scale) + 1};
        this.hasTwoRefills = algorithm == Algorithm.TOKEN_BUCKET && refills[0] != refills[1];
        IntFunction<String> rate = i -> algorithm == Algorithm.TOKEN_BUCKET
                ? refills[i] + "/" + millis + "ms burst " + capacities[i]
                : capacities[i] + "/" + millis + "ms";
        this.slots = random.nextInt(3) == 0 ? new int[] {random.nextInt(1, 5), random.nextInt(1, 9)} : null;
        this.maxHold = pick(millis, millis / 3 + 1) * 1000;
        List<String> settings = new ArrayList<>(List.of(
                "model.key=user",
                "model.algorithm=" + algorithm,
                "model.rate=" + rate.apply(0),
                "model.rate.1=" + rate.apply(1),
                "model.ban=" + ban / 1000 + "ms",
                "model.max-hold=" + maxHold / 1000 + "ms"));
        if (slots != null) {
            Collections.addAll(settings, "model.max-concurrent=" + slots[0], "model.max-concurrent.1=" + slots[1]);
        }
        this.limiter = Fixtures.limiter(store, settings.toArray(String[]::new));
        this.model = new ReferenceModel(algorithm, period, refills, scale > 100);
    }

    void run(int steps) {
        for (int step = 0; step < steps; step++) {
            int choice = random.nextInt(100);
            if (choice < 12) {
                look(random.nextInt(2));
            } else if (choice < 55) {
                acquire(Math.min(
                        1_000_000_000_000L,
                        pick(
                                0,
                                1,
                                1,
                                random.nextLong(capacities[plan] / 3 + 2),
                                random.nextLong(capacities[plan] + 2))));
            } else if (choice < 78) {
                pass(random.nextLong(pick(period / 200, period / 10, period / 3)));
            } else if (choice < 92) {
                endACall();
            } else if (choice < 97) {
                plan = 1 - plan;
            } else if (choice < 99) {
                long micros = random.nextLong(period / 10);
                limiter.ban("model", key(), ofNanos(micros * 1000));
                bannedUntil = now() + micros;
            } else {
                limiter.reset("model", key());
                model.reset();
                bannedUntil = 0;
            }
        }
        running.keySet().forEach(limiter::release);
    }

    /** The model is not told, because a look must change nothing, under whichever plan. */
    private void look(int asPlan) {
        long now = now();
        long capacity = bannedUntil > now ? 0 : capacities[asPlan];
        assertThat(limiter.peek("model", key().withPlan(Integer.toString(asPlan)))
                        .remaining())
                .as(caller + ": a look")
                .isBetween(
                        Math.max(0, capacity - model.mostUsed(now, asPlan)),
                        Math.max(0, capacity - model.leastUsed(now, asPlan)));
    }

    private Decision check(long cost) {
        long now = now();
        long capacity = capacities[plan];
        long least = model.leastUsed(now, plan);
        long most = model.mostUsed(now, plan);
        boolean banned = bannedUntil > now;
        boolean full = isFull();

        Decision decision =
                plan == 0 ? limiter.tryAcquire("model", caller, cost) : limiter.tryAcquire("model", key(), cost);
        String story = caller + ": cost " + cost + " of " + capacity + " with " + least + " to " + most + " used gave "
                + decision;
        assertThat(decision.degraded()).as(story).isFalse();
        if (decision.allowed()) {
            assertThat(!banned && !full && (cost == 0 || least + cost <= capacity))
                    .as("too lax: " + story)
                    .isTrue();
            assertThat(decision.remaining())
                    .as(story)
                    .isBetween(Math.max(0, capacity - most - cost), Math.max(0, capacity - least - cost));
            running.put(decision, now + maxHold);
            estimates.put(decision, cost);
            if (cost > 0) {
                grants.put(decision, model.grant(now, cost, plan));
            }
        } else {
            assertThat(banned || full || (cost > 0 && most + cost > capacity))
                    .as("too strict: " + story)
                    .isTrue();
            assertThat(decision.retryAfter().isEmpty()).as(story).isEqualTo(cost > capacity);
            bannedUntil = !banned && !full && cost <= capacity ? now + ban : bannedUntil;
        }
        assertThat(decision.banned()).as(story).isEqualTo(bannedUntil > now);
        decisions.add(decision);
        plans.put(decision, plan);
        return decision;
    }

    private boolean isFull() {
        return slots != null
                && running.values().stream().filter(end -> end > now()).count() >= slots[plan];
    }

    private void acquire(long cost) {
        if (isFull()) {
            check(cost);
            return;
        }
        // No wait is reported as longer than 100 years, though a slow refill can take longer.
        Optional<Duration> wait =
                check(cost).retryAfter().filter(length -> length.toDays() < 36_525 && random.nextInt(3) == 0);
        if (wait.isPresent()) {
            pass(wait.get().toNanos() / 1000 - 1);
            // With a ban of its own, one try too early could start another.
            if (ban == 0 && check(cost).allowed()) {
                assertThat(hasTwoRefills)
                        .as(caller + ": the wait was longer than needed")
                        .isTrue();
                return;
            }
            pass(1);
            assertThat(check(cost).allowed())
                    .as(caller + ": a punctual retry was refused")
                    .isTrue();
        }
    }

    private void endACall() {
        if (decisions.isEmpty()) {
            return;
        }
        Decision decision = decisions.get(Math.max(0, decisions.size() - 1 - random.nextInt(12)));
        int way = random.nextInt(refunds ? 4 : 2);
        Long estimate = way == 0 ? null : estimates.remove(decision);
        ReferenceModel.Grant grant = estimate == null ? null : grants.get(decision);
        running.remove(decision);
        if (way == 0) {
            limiter.release(decision);
        } else if (way == 1) {
            overrun(decision, estimate);
        } else {
            long trueCost = way == 2 || grant == null ? 0 : random.nextLong(grant.cost);
            if (way == 2) {
                limiter.refund(decision);
            } else {
                limiter.settleCost(decision, trueCost);
            }
            if (grant != null) {
                model.lower(grant, trueCost);
            }
        }
    }

    /**
     * It stays short of where debt saturates. With no estimate, the call has ended or was refused, and nothing is
     * added.
     */
    private void overrun(Decision decision, Long estimate) {
        long charged = estimate == null ? 0 : estimate;
        int asPlan = plans.get(decision);
        long room = 1_000_000_000_000L - Math.max(charged, model.mostUsed(now(), asPlan));
        long more = Math.max(0, Math.min(room, random.nextLong(2 * capacities[plan])));
        limiter.settleCost(decision, charged + more);
        if (estimate != null && more > 0) {
            model.grant(now(), more, asPlan);
        }
    }

    private Key key() {
        return Key.of("user", caller).withPlan(Integer.toString(plan));
    }

    private void pass(long micros) {
        clock.advance(ofNanos(micros * 1000));
    }

    private long now() {
        return Duration.between(Instant.EPOCH, clock.instant()).toNanos() / 1000;
    }

    private long pick(long... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
