package dev.weir.cli;

/** Finds a value that makes up nearly all of a stream, in constant memory, by letting different values cancel out. */
final class Majority {
    String value = "";

    private long lead;

    void add(String next) {
        value = lead == 0 ? next : value;
        lead += value.equals(next) ? 1 : -1;
    }

    /** One with 90% leads by 80% at least. */
    boolean isNearlyAllOf(long total) {
        return (double) lead >= 0.8 * (double) total;
    }
}
