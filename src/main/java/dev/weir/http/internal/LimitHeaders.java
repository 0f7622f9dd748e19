package dev.weir.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.Decision;
import dev.weir.config.internal.Settings;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.RateResult;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.support.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The {@code RateLimit} fields of the IETF's draft 10 or 12, and the older {@code X-RateLimit} ones. Thread-safe. */
public final class LimitHeaders {
    private record Item(String name, CompiledRate rate, Decision.Limit limit) {}

    private final List<Item> items = new ArrayList<>();
    /** By policy id, the results that have a limit on calls in progress. */
    private final Map<String, PolicyResult> slots = new LinkedHashMap<>();

    /** Adds a result's enforced rates, in place of any earlier state of the same ones. */
    public synchronized LimitHeaders add(CallResult result) {
        for (PolicyResult policyResult : result.policyResults) {
            if (policyResult.slots != null && !policyResult.permitRequest.policy.shadow) {
                slots.put(policyResult.permitRequest.policy.id, policyResult);
            }
            RateResult[] rateResults = policyResult.rateResults;
            for (int i = 0; i < rateResults.length && !policyResult.permitRequest.policy.shadow; i++) {
                CompiledRate rate = rateResults[i].rate();
                String name = rate.headerName;
                if (name == null) {
                    name = escaped(policyResult.permitRequest.policy.definition.label()
                            + (rateResults.length > 1 ? suffix(rateResults, i) : ""));
                    rate.headerName = name;
                }
                put(name, rate, result.limit(policyResult, rateResults[i]));
            }
        }
        return this;
    }

    public synchronized boolean isEmpty() {
        return items.isEmpty() && slots.isEmpty();
    }

    /** The draft wants each name once, and methods of two classes can have the same. */
    private void put(String name, CompiledRate rate, Decision.Limit limit) {
        items.removeIf(item -> item.rate == rate);
        items.add(new Item(distinct(name, this::isTaken), rate, limit));
    }

    private static String distinct(String name, Predicate<String> isTaken) {
        String distinct = name;
        for (int n = 2; isTaken.test(distinct); n++) {
            distinct = name + "-" + n;
        }
        return distinct;
    }

    private boolean isTaken(String name) {
        for (Item item : items) {
            if (item.name.equals(name)) {
                return true;
            }
        }
        return false;
    }

    private static String suffix(RateResult[] rateResults, int index) {
        CompiledRate rate = rateResults[index].rate();
        boolean shared = Stream.of(rateResults)
                        .filter(other -> other.rate().span.equals(rate.span))
                        .count()
                > 1;
        return "-" + rate.span + (shared && rate.written.burst().isPresent() ? "-burst" : "");
    }

    /** Sets the headers. Those of a refusal give the state of the violated rates only. */
    public synchronized void write(Settings.Http style, boolean refusal, BiConsumer<String, String> setHeader) {
        StringBuilder policies = new StringBuilder(128);
        StringBuilder states = new StringBuilder(128);
        Item tightest = null;
        for (Item item : items) {
            begin(policies, item.name).append(";q=").append(item.rate.permits);
            // The window is in whole seconds, and months have no one length.
            if (!item.rate.written.isMonthly() && item.rate.periodMicros % 1_000_000 == 0) {
                policies.append(";w=").append(item.rate.periodMicros / 1_000_000);
            }
            if (!refusal || item.limit.violated()) {
                begin(states, item.name)
                        .append(style.isDraft12() ? ";a=" : ";r=")
                        .append(item.limit.remaining())
                        .append(style.isDraft12() ? ";w=" : ";t=")
                        .append(Durations.secondsUp(item.limit.moreAfter()));
                tightest = tightest == null || isTighter(item.limit, tightest.limit) ? item : tightest;
            }
        }
        for (Map.Entry<String, PolicyResult> named : slotsByName().entrySet()) {
            String name = named.getKey();
            PolicyResult result = named.getValue();
            begin(policies, name)
                    .append(";q=")
                    .append(result.permitRequest.slots)
                    .append(";qu=\"concurrent-requests\"");
            if (!refusal || result.lacksSlot()) {
                begin(states, name).append(style.isDraft12() ? ";a=" : ";r=").append(result.freeSlots());
            }
        }
        if (!states.isEmpty() && style.ietfHeaders()) {
            setHeader.accept("RateLimit-Policy", policies.toString());
            setHeader.accept("RateLimit", states.toString());
        }
        if (tightest != null && style.legacyHeaders()) {
            Duration sinceEpoch = tightest.limit.resetAfter().plusMillis(System.currentTimeMillis());
            setHeader.accept("X-RateLimit-Limit", Long.toString(tightest.rate.capacity));
            setHeader.accept("X-RateLimit-Remaining", Long.toString(tightest.limit.remaining()));
            setHeader.accept("X-RateLimit-Reset", Long.toString(Durations.secondsUp(sinceEpoch)));
        }
    }

    private Map<String, PolicyResult> slotsByName() {
        if (slots.isEmpty()) {
            return Map.of();
        }
        Map<String, PolicyResult> byName = new LinkedHashMap<>();
        for (PolicyResult result : slots.values()) {
            byName.put(
                    distinct(
                            escaped(result.permitRequest.policy.definition.label()) + "-concurrent",
                            taken -> isTaken(taken) || byName.containsKey(taken)),
                    result);
        }
        return byName;
    }

    /** The names that the {@code RateLimit} field of a refusal has, as a client reads them from it. */
    synchronized List<String> violatedNames() {
        return Stream.concat(
                        items.stream().filter(item -> item.limit.violated()).map(Item::name),
                        slotsByName().entrySet().stream()
                                .filter(named -> named.getValue().lacksSlot())
                                .map(Map.Entry::getKey))
                .map(name -> name.replaceAll("\\\\(.)", "$1"))
                .toList();
    }

    private static boolean isTighter(Decision.Limit one, Decision.Limit other) {
        return one.remaining() != other.remaining()
                ? one.remaining() < other.remaining()
                : one.resetAfter().compareTo(other.resetAfter()) > 0;
    }

    private static StringBuilder begin(StringBuilder list, String name) {
        return list.append(list.isEmpty() ? "\"" : ", \"").append(name).append('"');
    }

    /** An RFC 9651 string is printable ASCII, so anything else is percent-encoded. */
    private static String escaped(String name) {
        StringBuilder text = new StringBuilder();
        for (byte b : name.getBytes(UTF_8)) {
            if (b < ' ' || b > '~') {
                text.append('%').append(HexFormat.of().toHexDigits(b));
            } else {
                text.append(b == '"' || b == '\\' ? "\\" : "").append((char) b);
            }
        }
        return text.toString();
    }
}
