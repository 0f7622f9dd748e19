package dev.weir.cli;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;

/**
 * Stops a replay whose heap is full, and names one that will do. Forgetting callers to make room would give other
 * counts in each heap.
 */
final class HeapWatch {
    private static final long MB = 1 << 20;
    private static final double FULL = 0.9;

    private volatile double shareRead;

    /**
     * Takes the share of the logs that has been read. Near its end a heap can crawl for minutes before it fails, so
     * this looks ahead.
     */
    void check(double share) {
        shareRead = share;
        if (share < 1 && isFull()) {
            System.gc();
            if (isFull()) {
                throw tooSmall();
            }
        }
    }

    /** By what each part of the heap held after it was last collected. */
    private static boolean isFull() {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
                .map(MemoryPoolMXBean::getCollectionUsage)
                .anyMatch(usage -> usage != null
                        && usage.getMax() > 0
                        && (double) usage.getUsed() > FULL * (double) usage.getMax());
    }

    /** It supposes that the rest of the logs brings as many new callers as their start did. */
    IllegalArgumentException tooSmall() {
        long has = Runtime.getRuntime().maxMemory() / MB;
        long needs = (long) Math.ceil(1.5 * (double) has / Math.max(0.01, shareRead) / 256) * 256;
        return new IllegalArgumentException(
                "a heap of " + has + " MB is too small for these logs, so there is no result. Give it " + needs
                        + " MB, as in JAVA_TOOL_OPTIONS=-Xmx" + needs + "m.");
    }
}
