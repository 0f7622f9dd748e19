package dev.weir.cli;

/** Requests and refusals over time, in steps that grow so that a log of any length has a few hundred at most. */
final class History {
    private static final int MOST_STEPS = 240;

    /** From a second through a minute and an hour to a day, and then doubling. */
    private static final int[] FACTORS = {5, 2, 3, 2, 5, 2, 3, 2, 3, 2, 4};

    long startSecond = -1;
    long stepSeconds = 1;
    int steps;
    long[] admitted = new long[MOST_STEPS];
    long[] refused = new long[MOST_STEPS];

    private int widenings;

    /** Time must not go back. */
    void add(long micros, boolean wasRefused) {
        long second = micros / 1_000_000;
        startSecond = startSecond < 0 ? second : startSecond;
        while ((second - startSecond) / stepSeconds >= MOST_STEPS) {
            widen(widenings < FACTORS.length ? FACTORS[widenings++] : 2);
        }
        int step = (int) ((second - startSecond) / stepSeconds);
        (wasRefused ? refused : admitted)[step]++;
        steps = step + 1;
    }

    private void widen(int factor) {
        stepSeconds *= factor;
        admitted = merged(admitted, factor);
        refused = merged(refused, factor);
    }

    private static long[] merged(long[] counts, int factor) {
        long[] wider = new long[MOST_STEPS];
        for (int step = 0; step < MOST_STEPS; step++) {
            wider[step / factor] += counts[step];
        }
        return wider;
    }
}
