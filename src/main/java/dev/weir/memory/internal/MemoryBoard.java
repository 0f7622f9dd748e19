package dev.weir.memory.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.internal.store.Board;
import dev.weir.internal.support.MicroClock;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The board of a node that counts alone. */
final class MemoryBoard implements Board {
    private final Map<String, Map<String, Entry>> topics = new HashMap<>();
    private final MicroClock clock;

    MemoryBoard(MicroClock clock) {
        this.clock = clock;
    }

    @Override
    public long nowMillis() {
        return clock.date(clock.now()) / 1000;
    }

    @Override
    public synchronized CompletableFuture<?> post(String topic, Map<String, Entry> entries) {
        Map<String, Entry> kept = topics.computeIfAbsent(topic, unused -> new HashMap<>());
        long now = nowMillis();
        entries.forEach((name, entry) -> {
            if (entry.untilMillis() <= now) {
                kept.remove(name);
            } else if (kept.size() < MOST_IN_A_TOPIC) {
                kept.put(name, entry);
            }
        });
        return completedFuture(true);
    }

    @Override
    public synchronized Map<String, Entry> read(String topic, int enough) {
        Map<String, Entry> kept = topics.getOrDefault(topic, new HashMap<>());
        long now = nowMillis();
        kept.values().removeIf(entry -> entry.untilMillis() <= now);
        Map<String, Entry> found = new LinkedHashMap<>();
        kept.entrySet().stream().limit(enough).forEach(entry -> found.put(entry.getKey(), entry.getValue()));
        return found;
    }

    @Override
    public synchronized int size(String topic) {
        return topics.getOrDefault(topic, Map.of()).size();
    }
}
