package dev.weir.internal.engine;

import dev.weir.internal.policy.CompiledPolicy;
import java.util.HashMap;
import java.util.Map;

/** How many calls wait for each policy, against its {@code max-waiting}. Guarded by the waiting room. */
final class Seats {
    /** Without the setting, {@code max-wait} could put every thread of a server to sleep. */
    private static final int DEFAULT_THREADS = 16;

    /** A client of HTTP Basic sends its password with each of its parallel requests, and each waits only briefly. */
    private static final int THREADS_FOR_REFUNDS = 100;

    private final Map<String, Integer> calls = new HashMap<>();
    private final Map<String, Integer> threads = new HashMap<>();

    boolean take(CompiledPolicy policy, Waiter.Kind kind) {
        Integer mostCalls = policy.definition.maxWaiting();
        boolean full = mostCalls != null
                ? calls.getOrDefault(policy.id, 0) >= mostCalls
                : threads.getOrDefault(policy.id, 0) >= mostThreads(policy, kind);
        if (!full) {
            count(policy.id, kind.holdsThread(), 1);
        }
        return !full;
    }

    private static int mostThreads(CompiledPolicy policy, Waiter.Kind kind) {
        if (kind == Waiter.Kind.REQUEST && policy.expectsRefunds) {
            return THREADS_FOR_REFUNDS;
        }
        return kind.holdsThread() && policy.definition.maxWait() != null ? DEFAULT_THREADS : Integer.MAX_VALUE;
    }

    void free(String policyId, Waiter.Kind kind) {
        count(policyId, kind.holdsThread(), -1);
    }

    private void count(String policyId, boolean holdsThread, int change) {
        calls.merge(policyId, change, Integer::sum);
        threads.merge(policyId, holdsThread ? change : 0, Integer::sum);
    }
}
