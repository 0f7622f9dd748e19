package dev.weir.internal.support;

import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Logs a kind of event at most once a minute, so that a flood of them cannot fill a disk. */
public final class ThrottledLog {
    public static final System.Logger LOG = System.getLogger("dev.weir");

    private static final String AT_MOST = " (logged at most once a minute)";
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final AtomicLong quietUntil = new AtomicLong(System.nanoTime());

    public void warn(String message, @Nullable Throwable cause) {
        if (isDue()) {
            LOG.log(Level.WARNING, message + AT_MOST, cause);
        }
    }

    /** For a message that takes work to write. */
    public void warn(Supplier<String> message) {
        if (isDue()) {
            LOG.log(Level.WARNING, message.get() + AT_MOST);
        }
    }

    private boolean isDue() {
        long until = quietUntil.get();
        long now = System.nanoTime();
        return now - until >= 0 && quietUntil.compareAndSet(until, now + QUIET_NANOS);
    }
}
