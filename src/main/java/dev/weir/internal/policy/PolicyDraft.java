package dev.weir.internal.policy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.weir.Algorithm;
import dev.weir.Policy;
import dev.weir.Rate;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.key.KeyParser;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.path.UrlPattern;
import dev.weir.internal.support.Bounds;
import dev.weir.internal.support.Text;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A policy being written, by the public builder or from settings. Holds the defaults and the checks of both. */
public final class PolicyDraft {

    /** {@code RRateLimiter} packs a count into 32 bits. */
    private static final long MOST_FOR_REDISSON = 0xffff_ffffL;

    private final String name;
    private final Map<String, List<Rate>> plans = new TreeMap<>();
    private final Map<String, String> planSpellings = new HashMap<>();
    private final List<String> errors = new ArrayList<>();
    private final Map<String, Integer> planSlots = new TreeMap<>();
    private String label;
    private @Nullable List<Rate> rates;
    private Algorithm algorithm = Algorithm.AUTO;
    private ZoneId zone = ZoneOffset.UTC;
    private KeyExpression key = KeyExpression.VERBATIM;
    private long cost = 1;
    private Policy.Mode mode = Policy.Mode.ENFORCE;
    private @Nullable String message;
    private Set<Integer> refundOn = Set.of();
    private Duration ban = Duration.ZERO;
    private @Nullable Duration maxWait;
    private @Nullable Integer maxWaiting;
    private Policy.OnStoreFailure onStoreFailure = Policy.OnStoreFailure.LOCAL;

    private int slots = Allowance.ANY_NUMBER;
    private Duration maxHold = Concurrency.DEFAULT_MAX_HOLD;
    private @Nullable CostSource settleFrom;
    private List<Integer> notifyAt = List.of();
    private Duration keepUsage = Duration.ZERO;
    private List<UrlPattern> urls = List.of();
    private Duration maxPause = Duration.ofMinutes(5);

    public PolicyDraft(String name) {
        requireName(name);
        this.name = name.strip();
        this.label = this.name;
    }

    private static void requireName(String name) {
        if (Text.canonical(name).isEmpty() || name.strip().chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException(
                    Text.quote(name) + " is no name; it needs a letter or a digit, and stands on one line");
        }
    }

    public void label(String label) {
        this.label = label;
    }

    public void rates(List<Rate> rates) {
        this.rates = bounded(rates);
    }

    public void plan(String plan, List<Rate> planRates) {
        requireName(plan);
        List<Rate> replaced = plans.put(PlanNames.id(plan), bounded(planRates));
        String spelt = requireNonNullElse(planSpellings.put(PlanNames.id(plan), plan), plan);
        if (!spelt.equals(plan) && !planRates.equals(replaced)) {
            errors.add("policy " + Text.quote(name) + " has the plans " + Text.quote(spelt) + " and " + Text.quote(plan)
                    + ", which count as one name, so both get the rates of the second. Rename one.");
        }
    }

    static List<Rate> bounded(List<Rate> rates) {
        if (rates.size() > Bounds.MAX_RATES) {
            throw new IllegalArgumentException("a policy has at most " + Bounds.MAX_RATES + " rates");
        }
        return rates;
    }

    public void algorithm(Algorithm algorithm) {
        this.algorithm = requireNonNull(algorithm);
    }

    public void zone(ZoneId zone) {
        this.zone = requireNonNull(zone);
    }

    public void key(KeyExpression key) {
        this.key = key;
    }

    public void cost(long cost) {
        this.cost = Bounds.count("the cost", cost);
    }

    public void mode(Policy.Mode mode) {
        this.mode = requireNonNull(mode);
    }

    public void message(String message) {
        this.message = message.isBlank() ? null : message;
    }

    public void refundOn(Set<Integer> statuses) {
        this.refundOn = statuses;
    }

    public void ban(Duration ban) {
        this.ban = Bounds.span("a ban", ban);
    }

    public void maxWait(Duration maxWait) {
        this.maxWait = Bounds.span("max-wait", maxWait);
    }

    public void maxWaiting(long calls) {
        if (calls < 0 || calls > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("max-waiting is a number of calls, such as 16");
        }
        this.maxWaiting = (int) calls;
    }

    public void onStoreFailure(Policy.OnStoreFailure onStoreFailure) {
        this.onStoreFailure = requireNonNull(onStoreFailure);
    }

    public void slots(int slots) {
        this.slots = slots;
    }

    public void planSlots(String plan, int slots) {
        requireName(plan);
        planSlots.put(PlanNames.id(plan), slots);
    }

    public void maxHold(Duration maxHold) {
        if (Bounds.span("max-hold", maxHold).toMillis() == 0) {
            throw new IllegalArgumentException("max-hold is at least 1 ms, such as \"1h\"");
        }
        this.maxHold = maxHold;
    }

    public void notifyAt(List<Integer> percents) {
        this.notifyAt = percents;
    }

    public void keepUsage(Duration length) {
        this.keepUsage = length;
    }

    public void settleFrom(CostSource source) {
        this.settleFrom = source;
    }

    public void urls(String list) {
        this.urls = UrlPattern.parseAll(list);
    }

    public void maxPause(Duration longest) {
        this.maxPause = Bounds.span("max-pause", longest);
    }

    public PolicyDefinition build() {
        Concurrency concurrency = new Concurrency(slots, Map.copyOf(planSlots), maxHold);
        if (rates == null && concurrency.isLimited()) {
            rates = List.of();
        }
        if (rates == null) {
            throw new IllegalArgumentException("policy " + Text.quote(name) + " needs a rate, such as \"100/min\"");
        }

        if (!urls.isEmpty() && key.equals(KeyExpression.VERBATIM)) {
            key = new KeyParser(Map.of(), any -> false, key.ipv6Prefix()).parse("global");
        }
        PolicyDefinition policy = new PolicyDefinition(
                name,
                Text.canonical(name),
                label,
                rates,
                Map.copyOf(plans),
                algorithm,
                zone,
                Statuses.haveSuccess(refundOn) ? key.inLogin() : key,
                cost,
                mode,
                message,
                refundOn,
                ban,
                maxWait,
                maxWaiting,
                onStoreFailure,
                concurrency,
                settleFrom,
                notifyAt,
                keepUsage,
                urls,
                maxPause,
                List.copyOf(errors));
        if (!urls.isEmpty()) {
            requireFitForUrls();
        }
        requireSeparateState(policy.compile(rates));
        plans.values().forEach(planRates -> requireSeparateState(policy.compile(planRates)));
        if (algorithm == Algorithm.REDISSON) {
            requireFitForRedisson(rates);
            if (concurrency.isLimited() || settleFrom != null) {
                throw new IllegalArgumentException(
                        "the redisson algorithm takes no max-concurrent or settle-from; sliding-window does");
            }
        }
        return policy;
    }

    static void requireSeparateState(CompiledRate[] rates) {
        Map<String, CompiledRate> byShape = new HashMap<>();
        for (CompiledRate rate : rates) {
            CompiledRate twin = byShape.put(rate.shape, rate);
            if (twin != null) {
                throw new IllegalArgumentException(
                        twin.written + " and " + rate.written + " count the same period; keep one");
            }
        }
    }

    private void requireFitForRedisson(List<Rate> own) {
        boolean plainRate = own.stream()
                .allMatch(rate -> rate.burst().isEmpty() && !rate.isMonthly() && rate.permits() <= MOST_FOR_REDISSON);
        if (own.size() > 1 || !plainRate || !plans.isEmpty() || !refundOn.isEmpty() || !ban.isZero()) {
            throw new IllegalArgumentException("the redisson algorithm takes one rate below 2^32, such as \"100/min\","
                    + " with no burst, month, plan, refund-on or ban; sliding-window takes them all");
        }
    }

    private void requireFitForUrls() {
        if (!key.terms()
                .allMatch(term -> List.of(KeySource.GLOBAL, KeySource.HOST, KeySource.HEADER)
                        .contains(term.source()))) {
            throw new IllegalArgumentException("an outgoing request has no " + key
                    + "; with urls, the key is global, host or one of its headers, such as header:Authorization");
        }
        if (settleFrom != null && settleFrom.kind() != CostSource.Kind.RESPONSE_HEADER) {
            throw new IllegalArgumentException(
                    "with urls, a true cost comes from the answer's header, as in settle-from=response-header:X-Cost. For one in its body, annotate the method that makes the call");
        }
        if (algorithm == Algorithm.REDISSON && !maxPause.isZero()) {
            throw new IllegalArgumentException(
                    "the redisson algorithm cannot be paused; write sliding-window, or max-pause=0s");
        }
    }
}
