package dev.weir.http.internal;

import dev.weir.caller.internal.Call;
import dev.weir.caller.internal.Rule;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.MicroClock;
import dev.weir.runtime.internal.Weir;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What a node has learnt of the requests that the application answers before they reach Weir's filter, such as wrong
 * passwords. Thread-safe.
 */
public final class EarlyAnswers {
    private static final int MOST_CALLERS = 10_000;
    private static final int MOST_PROXIES = 1_000;

    private final MicroClock clock;

    /** The routes on which a policy is decided ahead for everyone, each as its policy's id and its pattern. */
    private final Set<List<String>> routes = ConcurrentHashMap.newKeySet();

    /** Until when each caller that has run out that way is decided ahead, the longest known first. */
    private final Map<PolicyCaller, Long> runOut = new LinkedHashMap<>();

    private final Set<String> policiesWithRunOut = ConcurrentHashMap.newKeySet();

    /** The peers for which a filter of the application's has put in another address. */
    private final Set<String> proxies = ConcurrentHashMap.newKeySet();

    public EarlyAnswers(Weir weir) {
        this.clock = weir.engine.backend().clock();
    }

    boolean isEmpty() {
        return routes.isEmpty() && policiesWithRunOut.isEmpty();
    }

    void addRoute(Rule rule, Call call) {
        routes.add(List.of(rule.policy.id, rule.patternOf(call)));
    }

    boolean hasRoute(Rule rule, Call call) {
        return routes.contains(List.of(rule.policy.id, rule.patternOf(call)));
    }

    synchronized void addRunOut(PermitRequest asked, Duration lasts) {
        long now = clock.now();
        runOut.remove(PolicyCaller.of(asked));
        runOut.put(PolicyCaller.of(asked), now + Durations.micros(lasts));
        policiesWithRunOut.add(asked.policy.id);
        // A caller who is dropped too soon gets one more answer, and is then known again.
        Iterator<Long> oldest = runOut.values().iterator();
        while (oldest.hasNext() && (oldest.next() <= now || runOut.size() > MOST_CALLERS)) {
            oldest.remove();
        }
    }

    boolean hasAnyRunOut(Rule rule) {
        return policiesWithRunOut.contains(rule.policy.id);
    }

    synchronized boolean hasRunOut(PermitRequest asked) {
        return runOut.getOrDefault(PolicyCaller.of(asked), Long.MIN_VALUE) > clock.now();
    }

    void addProxy(String peer) {
        if (proxies.size() < MOST_PROXIES) {
            proxies.add(peer);
        }
    }

    boolean isProxy(String peer) {
        return proxies.contains(peer);
    }
}
