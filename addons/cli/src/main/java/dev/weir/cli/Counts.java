package dev.weir.cli;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.IntStream;

/** A count for each caller's number. */
final class Counts {
    private int[] counts = new int[16];

    int get(int caller) {
        return caller < counts.length ? counts[caller] : 0;
    }

    void set(int caller, int count) {
        if (caller >= counts.length) {
            counts = Arrays.copyOf(counts, caller + caller / 2 + 1);
        }
        counts[caller] = count;
    }

    int add(int caller, int more) {
        set(caller, get(caller) + more);
        return counts[caller];
    }

    /** The callers whose count is not zero. */
    IntStream callers() {
        return IntStream.range(0, counts.length).filter(caller -> counts[caller] > 0);
    }

    /** The callers with the highest counts, highest first. */
    List<Integer> top(int most) {
        Comparator<Integer> lowestFirst =
                Comparator.<Integer>comparingInt(this::get).thenComparing(Comparator.reverseOrder());
        Queue<Integer> top = new PriorityQueue<>(lowestFirst);
        callers().forEach(caller -> {
            top.add(caller);
            if (top.size() > most) {
                top.remove();
            }
        });
        return top.stream().sorted(lowestFirst.reversed()).toList();
    }
}
