package dev.weir.internal.usage;

import dev.weir.internal.key.CallerId;
import java.time.LocalDate;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Where a fleet keeps usage by day. Nothing in it ends by itself. Each method blocks, and throws
 * {@link RateLimiterUnavailableException} if the store does not answer.
 */
public interface UsageStore {
    /** The name of the entry in a ledger that says since when it has existed, in milliseconds since the epoch. */
    String SINCE = "since";

    /** Some callers' permits on one page of a day. A node's batches have rising numbers. */
    record Batch(LocalDate day, int page, String node, long number, Map<CallerId, Long> permits) {}

    /** Over how many pages a day's callers are spread. */
    int pages();

    /** Adds a batch and counts it, unless that has happened. */
    void add(String policyId, Batch batch);

    /** Hands over a day's totals by caller, a part at a time. Returns how many batches they were made of. */
    long read(String policyId, LocalDate day, Consumer<Map<String, Long>> parts);

    /** Deletes a part of a day, and tells whether nothing is left of it. */
    boolean dropSome(String policyId, LocalDate day);

    /** The entries of a policy's {@link Ledger}, by name. */
    Map<String, String> ledger(String policyId);

    /**
     * Writes an entry of the ledger, or with empty text removes it. A ledger with no {@link #SINCE} gets {@code
     * nowMillis} as that.
     */
    void enter(String policyId, String name, String text, long nowMillis);
}
