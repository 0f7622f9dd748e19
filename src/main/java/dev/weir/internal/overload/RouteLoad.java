package dev.weir.internal.overload;

/** One route's requests in progress, and its latency beside its usual one. Guarded by the {@link Shedder}. */
final class RouteLoad {
    /** A route is slow at twice its usual latency and this much more, so that a fast route's jitter means nothing. */
    private static final double MARGIN_MICROS = 20_000;

    /** The usual latency falls at once, and rises so slowly that a growing queue cannot become usual. */
    private static final double RISE_EACH_SECOND = 0.02;

    static final int FIRST_SAMPLES = 20;
    private static final int SHORTEST_STREAK = 100;
    private static final long PROVEN_AFTER_MICROS = 3_000_000;

    int inProgress;
    double usual;
    double usualInProgress;
    double recent;

    /** Whether it is behind the bottleneck, so that its requests count against the limit. */
    boolean isTight;

    /** How long its requests are held back for a {@link Trial}; zero outside one. */
    long holdMicros;

    /** The last window that was closed, and the samples since the limit last changed. */
    Load last = new Load();

    Load step = new Load();

    private Load window = new Load();
    private long changedAt;
    private long samples;
    private long calmMicros;
    private long slowStreak;

    void change(int by, long now) {
        window.busyMicros += (double) inProgress * (double) (now - changedAt);
        changedAt = now;
        inProgress += by;
    }

    void sample(long latency) {
        slowStreak = isFarAboveUsual((double) latency) ? slowStreak + 1 : 0;
        window.samples++;
        window.latencies += (double) latency;
    }

    boolean isSlow() {
        return samples > 0 && isFarAboveUsual(recent);
    }

    private boolean isFarAboveUsual(double latency) {
        return latency > 2 * usual + MARGIN_MICROS;
    }

    /**
     * The first requests to end are the quickest, so a young route's usual latency may be far too low. But then such
     * quick ones keep coming, while behind a queue every request is slow.
     */
    boolean isProven() {
        return calmMicros >= PROVEN_AFTER_MICROS || slowStreak >= Math.max(SHORTEST_STREAK, inProgress / 2);
    }

    void closeWindow(long micros, long now) {
        change(0, now);
        last = window;
        last.micros = micros;
        window = new Load();
        if (last.samples == 0) {
            return;
        }
        recent += (last.latency() - recent) * shareOfLast(8);
        if (!isTight && holdMicros == 0 && !(samples >= FIRST_SAMPLES && isSlow())) {
            double next = usual + (last.latency() - usual) * shareOfLast(50);
            usual = samples < FIRST_SAMPLES
                    ? next
                    : Math.min(next, usual * (1 + RISE_EACH_SECOND * (double) micros / 1e6));
            usualInProgress += (last.inProgress() - usualInProgress) * shareOfLast(50);
            calmMicros += micros;
        }
        samples += last.samples;
    }

    /** The share of the last window in an average that remembers about so many samples. */
    private double shareOfLast(int memory) {
        return (double) last.samples / (double) (last.samples + Math.min(memory, samples));
    }

    /** For a path that has so far been part of another route. */
    void startFrom(Load first) {
        acceptAsUsual(first.latency());
        samples = first.samples;
    }

    void acceptAsUsual(double latency) {
        usual = latency;
        recent = latency;
        usualInProgress = last.inProgress();
    }

    /** What one of its requests counts for in a caller's share. */
    double weight() {
        return Math.max(1000, usual);
    }

    /** Whether it is overloaded, or may soon be found so. */
    boolean isSuspect() {
        return isTight || holdMicros > 0 || isSlow();
    }
}
