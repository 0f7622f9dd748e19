package dev.weir.internal.overload;

import dev.weir.internal.key.CallerId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Who takes more than an equal share of an overloaded node. A request weighs its route's usual latency, and what a
 * caller asked for a few seconds ago has faded. Guarded by the {@link Shedder}.
 */
final class FairShares {
    static final int MOST_CALLERS = 10_000;
    private static final double MEMORY_MICROS = 2_000_000;

    /** A lane holds this many beyond the limit, since even a few requests can come all at once. */
    private static final int SPARE_IN_LANE = 4;

    /** One caller's. */
    static final class Share {
        private double asked;
        private double served;
        private long shed;
    }

    /**
     * Room that a flood cannot take: one for the last class, and one for the callers who ask for less than an equal
     * share.
     */
    static final class Lane {
        int inProgress;
        private double asked;
    }

    private final Map<CallerId, Share> byCaller = new HashMap<>();
    private final Lane modest = new Lane();
    private final Lane last = new Lane();
    private double completed;
    private double equalShare;

    Share of(CallerId caller) {
        return byCaller.size() < MOST_CALLERS
                ? byCaller.computeIfAbsent(caller, unused -> new Share())
                : byCaller.getOrDefault(caller, new Share());
    }

    /** Null for a request that has none. */
    @Nullable
    Lane laneOf(Rank rank, Share share) {
        return rank == Rank.LAST ? last : rank == Rank.NORMAL && share.asked <= equalShare ? modest : null;
    }

    /** A lane that asks for under half of what the node can do cannot overload it. */
    boolean hasRoom(Lane lane, double limit) {
        return lane.asked < completed / 2 || lane.inProgress < limit + SPARE_IN_LANE;
    }

    /**
     * How many requests may be in progress for one without a lane to join them. Whoever has less room is shed sooner.
     */
    double roomFor(Rank rank, Share share, double limit) {
        return rank == Rank.FIRST ? limit / 2 : share.served > equalShare ? limit : 1.2 * limit + 1;
    }

    void note(Share share, @Nullable Lane lane, double weight, boolean isServed) {
        share.asked += weight;
        share.served += isServed ? weight : 0;
        share.shed += isServed ? 0 : 1;
        if (lane != null) {
            lane.asked += weight;
        }
    }

    void completed(double weight) {
        completed += weight;
    }

    /** An equal share is the most that anyone gets if those who ask for less get all of theirs. */
    void closeWindow(long micros) {
        double[] asked = byCaller.values().stream()
                .mapToDouble(share -> share.asked)
                .sorted()
                .toArray();
        double left = completed;
        int fitting = 0;
        for (; fitting < asked.length - 1 && asked[fitting] * (asked.length - fitting) <= left; fitting++) {
            left -= asked[fitting];
        }
        equalShare = left / Math.max(1, asked.length - fitting);
        // Callers who come once must not keep out one who floods.
        double least = asked.length >= MOST_CALLERS ? asked[asked.length / 2] : 1;
        byCaller.values().removeIf(share -> share.asked <= least && (share.shed == 0 || asked.length >= MOST_CALLERS));
        double fade = Math.exp((double) -micros / MEMORY_MICROS);
        completed *= fade;
        modest.asked *= fade;
        last.asked *= fade;
        for (Share share : byCaller.values()) {
            share.asked *= fade;
            share.served *= fade;
        }
    }

    void forgetShed() {
        byCaller.values().forEach(share -> share.shed = 0);
    }

    List<Map.Entry<CallerId, Long>> mostShed(int most) {
        return byCaller.entrySet().stream()
                .map(share -> Map.entry(share.getKey(), share.getValue().shed))
                .filter(caller -> caller.getValue() > 0)
                .sorted(Map.Entry.<CallerId, Long>comparingByValue().reversed())
                .limit(most)
                .toList();
    }

    int size() {
        return byCaller.size();
    }
}
