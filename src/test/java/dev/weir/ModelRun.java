package dev.weir;

import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntFunction;

/**
 * One seeded run of random costs, looks, waits, refunds, bans, resets and changes of limit, checked against the model.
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
    private final long[] capacities;
    private final IdentityHashMap<Decision, ReferenceModel.Grant> grants = new IdentityHashMap<>();
    private final List<Decision> decisions = new ArrayList<>();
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
        IntFunction<String> rate = i -> algorithm == Algorithm.TOKEN_BUCKET
                ? refills[i] + "/" + millis + "ms burst " + capacities[i]
                : capacities[i] + "/" + millis + "ms";
        this.limiter = RateLimiter.builder(store)
                .policy(Policy.named("model")
                        .key("user")
                        .algorithm(algorithm)
                        .rate(rate.apply(0))
                        .plan("1", rate.apply(1))
                        .ban(ofNanos(ban * 1000))
                        .build())
                .build();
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
                refund();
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

        Decision decision =
                plan == 0 ? limiter.tryAcquire("model", caller, cost) : limiter.tryAcquire("model", key(), cost);
        String story = caller + ": cost " + cost + " of " + capacity + " with " + least + " to " + most + " used gave "
                + decision;
        assertThat(decision.degraded()).as(story).isFalse();
        if (decision.allowed()) {
            assertThat(!banned && (cost == 0 || least + cost <= capacity))
                    .as("too lax: " + story)
                    .isTrue();
            assertThat(decision.remaining())
                    .as(story)
                    .isBetween(Math.max(0, capacity - most - cost), Math.max(0, capacity - least - cost));
            if (cost > 0) {
                grants.put(decision, model.grant(now, cost, plan));
            }
        } else {
            assertThat(banned || (cost > 0 && most + cost > capacity))
                    .as("too strict: " + story)
                    .isTrue();
            assertThat(decision.retryAfter().isEmpty()).as(story).isEqualTo(cost > capacity);
            bannedUntil = !banned && cost <= capacity ? now + ban : bannedUntil;
        }
        assertThat(decision.banned()).as(story).isEqualTo(bannedUntil > now);
        decisions.add(decision);
        return decision;
    }

    private void acquire(long cost) {
        // No wait is reported as longer than 100 years, though a slow refill can take longer.
        Optional<Duration> wait =
                check(cost).retryAfter().filter(length -> length.toDays() < 36_525 && random.nextInt(3) == 0);
        if (wait.isPresent()) {
            pass(wait.get().toNanos() / 1000 - 1);
            // With a ban of its own, one try too early could start another.
            assertThat(ban > 0 || !check(cost).allowed())
                    .as(caller + ": the wait was longer than needed")
                    .isTrue();
            pass(1);
            assertThat(check(cost).allowed())
                    .as(caller + ": a punctual retry was refused")
                    .isTrue();
        }
    }

    private void refund() {
        if (refunds && !decisions.isEmpty()) {
            Decision decision = decisions.get(Math.max(0, decisions.size() - 1 - random.nextInt(12)));
            limiter.refund(decision);
            Optional.ofNullable(grants.get(decision)).ifPresent(grant -> grant.refunded = true);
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
