package dev.weir.internal.store;

import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Where nodes tell each other's operator's pages what they have seen: named entries under topics, each until some
 * moment. No decision depends on it. Thread-safe.
 */
public interface Board {
    /** A topic with so many entries need take no more. */
    int MOST_IN_A_TOPIC = 100_000;

    /** {@code untilMillis} is by {@link #nowMillis}. */
    record Entry(long untilMillis, String text) {
        /** Posting this removes an entry. */
        public static final Entry ENDED = new Entry(0, "");
    }

    /** The store's date, so that nodes whose own clocks differ agree on what minute it is. */
    long nowMillis();

    /** Does not block. Posting the same again changes nothing. */
    CompletableFuture<?> post(String topic, Map<String, Entry> entries);

    /**
     * The entries that have not ended. It blocks.
     *
     * @throws RateLimiterUnavailableException if the store does not answer
     */
    default Map<String, Entry> read(String topic) {
        return read(topic, Integer.MAX_VALUE);
    }

    /** The same, but it may stop once it has so many. Their order is arbitrary, and changes little. */
    Map<String, Entry> read(String topic, int enough);

    /** How many entries a topic has, with ended ones that no read has dropped yet. It blocks. */
    int size(String topic);
}
