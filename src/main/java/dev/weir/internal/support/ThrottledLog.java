package dev.weir.internal.support;

import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Logs a kind of event at most once a minute, so that a flood of them cannot fill a disk. */
public final class ThrottledLog {
    public static final System.Logger LOG = System.getLogger("dev.weir");

    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final AtomicLong quietUntil = new AtomicLong(System.nanoTime());

    public void warn(String message, @Nullable Throwable cause) {
        long until = quietUntil.get();
        long now = System.nanoTime();
        if (now - until >= 0 && quietUntil.compareAndSet(until, now + QUIET_NANOS)) {
            LOG.log(Level.WARNING, message + " (logged at most once a minute)", cause);
        }
    }
}
