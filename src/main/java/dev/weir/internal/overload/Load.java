package dev.weir.internal.overload;

/** What some routes did in a stretch of time. Times are in microseconds. */
final class Load {
    long micros;

    /** The time in progress of all requests together, also of those that have not ended. */
    double busyMicros;

    int samples;
    double latencies;

    void add(Load other) {
        busyMicros += other.busyMicros;
        samples += other.samples;
        latencies += other.latencies;
    }

    double inProgress() {
        return busyMicros / (double) Math.max(1, micros);
    }

    /** Requests completed in a microsecond. */
    double throughput() {
        return samples / (double) Math.max(1, micros);
    }

    double latency() {
        return latencies / Math.max(1, samples);
    }
}
