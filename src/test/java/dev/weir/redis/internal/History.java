package dev.weir.redis.internal;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** The calls that some nodes made, and what can be proved from them. It knows nothing of how Weir counts. */
record History(List<Call> calls) {
    /** Times are of the machine's monotonic clock, which all its processes share. */
    record Call(String policy, String caller, long startNanos, long endNanos, boolean allowed, boolean degraded) {
        static Call parse(String line) {
            String[] words = line.split(" ", -1);
            return new Call(
                    words[0],
                    words[1],
                    Long.parseLong(words[2]),
                    Long.parseLong(words[3]),
                    Boolean.parseBoolean(words[4]),
                    Boolean.parseBoolean(words[5]));
        }

        String line() {
            return policy + " " + caller + " " + startNanos + " " + endNanos + " " + allowed + " " + degraded;
        }
    }

    History of(String policy, String caller) {
        return new History(calls.stream()
                .filter(call -> call.policy.equals(policy) && call.caller.equals(caller))
                .toList());
    }

    long count(Predicate<Call> which) {
        return calls.stream().filter(which).count();
    }

    /**
     * The most grants that surely fell within one span: a call was decided at some moment between its start and end.
     */
    int mostGrantsWithin(Duration span) {
        List<Call> grants = calls.stream()
                .filter(Call::allowed)
                .sorted(Comparator.comparingLong(Call::startNanos))
                .toList();
        int most = 0;
        for (int first = 0; first < grants.size(); first++) {
            long end = grants.get(first).startNanos + span.toNanos();
            int within = 0;
            for (int i = first; i < grants.size() && grants.get(i).startNanos < end; i++) {
                within += grants.get(i).endNanos < end ? 1 : 0;
            }
            most = Math.max(most, within);
        }
        return most;
    }
}
