package dev.weir.internal.store;

import static dev.weir.internal.support.ThrottledLog.LOG;

import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Knows which servers of a remote store are down, so that no call waits for one. It is open for a server from a failure
 * until a probe succeeds. Each master of a Cluster is a server of its own.
 */
public final class Breaker {
    /** One server that is down. A probe of {@code key} goes to it, or to the server that has taken its place. */
    public record Outage(String server, String key, StoreFailure cause) {}

    private final Map<String, Outage> outages = new ConcurrentHashMap<>();
    private final StoreHealth health;
    private final String meanwhile;
    private final String afterwards;

    public Breaker(StoreHealth health) {
        this(health, "each policy follows its on-store-failure", "limits are shared");
    }

    /** The two texts tell the log what an outage and its end mean. */
    public Breaker(StoreHealth health, String meanwhile, String afterwards) {
        this.health = health;
        this.meanwhile = meanwhile;
        this.afterwards = afterwards;
    }

    /** Why a server is down; null if it is up. */
    public @Nullable StoreFailure causeFor(String server) {
        Outage outage = outages.get(server);
        return outage == null ? null : outage.cause;
    }

    public List<Outage> outages() {
        return List.copyOf(outages.values());
    }

    /** Does nothing for a failure of one call alone, nor for one of the kind that the server is down with already. */
    public synchronized void open(String server, String key, StoreFailure cause) {
        StoreFailure known = causeFor(server);
        boolean setUp = cause.kind == StoreFailure.Kind.SET_UP;
        if ((!setUp && cause.kind != StoreFailure.Kind.OUTAGE)
                || (known != null && (known.kind == cause.kind || !setUp))) {
            return;
        }
        outages.put(server, new Outage(server, key, cause.unsent()));
        health.markDown(cause);
        if (setUp) {
            health.warnings.add(
                    topic(cause),
                    () -> "the connection to " + server + " is set up wrongly, so nothing is shared and " + meanwhile
                            + ": " + cause.getMessage());
        } else {
            LOG.log(
                    Level.WARNING,
                    server + " is unavailable: " + cause.getMessage() + ". Until it returns, " + meanwhile + ".");
        }
    }

    public synchronized void close(String server) {
        Outage ended = outages.remove(server);
        if (outages.isEmpty()) {
            health.markUp();
        }
        if (ended != null) {
            health.warnings.withdraw(topic(ended.cause));
            LOG.log(Level.INFO, server + " is available again; " + afterwards + ".");
        }
    }

    private static String topic(StoreFailure cause) {
        return "connection " + cause.getMessage();
    }
}
