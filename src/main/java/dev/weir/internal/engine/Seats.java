package dev.weir.internal.engine;

import dev.weir.internal.policy.CompiledPolicy;
import java.util.HashMap;
import java.util.Map;

/** How many calls wait for each policy, against its {@code max-waiting}. Guarded by the waiting room. */
final class Seats {
    /** Without the setting, {@code max-wait} could put every thread of a server to sleep. */
    private static final int DEFAULT_THREADS = 16;

    private final Map<String, Integer> calls = new HashMap<>();
    private final Map<String, Integer> threads = new HashMap<>();

    boolean take(CompiledPolicy policy, boolean holdsThread) {
        Integer mostCalls = policy.definition.maxWaiting();
        boolean full = mostCalls != null
                ? calls.getOrDefault(policy.id, 0) >= mostCalls
                : holdsThread
                        && policy.definition.maxWait() != null
                        && threads.getOrDefault(policy.id, 0) >= DEFAULT_THREADS;
        if (!full) {
            count(policy.id, holdsThread, 1);
        }
        return !full;
    }

    void free(String policyId, boolean holdsThread) {
        count(policyId, holdsThread, -1);
    }

    private void count(String policyId, boolean holdsThread, int change) {
        calls.merge(policyId, change, Integer::sum);
        threads.merge(policyId, holdsThread ? change : 0, Integer::sum);
    }
}
