package dev.weir.internal.support;

import static dev.weir.internal.support.ThrottledLog.LOG;
import static java.util.stream.Collectors.joining;

import java.lang.System.Logger.Level;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * The one list of limits that may not apply as their author meant. A warning names the limit, the reason and the cure.
 * Each is logged once, and the operator's page shows those that still hold. Thread-safe.
 */
public final class Warnings {
    private static final int MOST = 1000;

    private final Set<String> logged = ConcurrentHashMap.newKeySet();
    private final Map<String, String> current = Collections.synchronizedMap(new LinkedHashMap<>());

    public void add(String warning) {
        add(warning, () -> warning);
    }

    /** Keeps one warning for a topic, so that callers who vary its details cannot fill the list. */
    public void add(String topic, Supplier<String> warning) {
        if (logged.size() < MOST || logged.contains(topic)) {
            String text = current.computeIfAbsent(topic, unused -> warning.get());
            if (logged.add(topic)) {
                LOG.log(Level.WARNING, "Weir: " + text);
            }
        }
    }

    /** Takes a warning off the list, because its cause is gone. */
    public void withdraw(String topic) {
        current.remove(topic);
    }

    public List<String> list() {
        return List.copyOf(current.values());
    }

    /** What {@code ratelimit.strict} does at start. */
    public static void refuse(List<String> warnings) {
        if (!warnings.isEmpty()) {
            throw new IllegalArgumentException("ratelimit.strict is set, and Weir warns:"
                    + warnings.stream().map(warning -> "\n  - " + warning).collect(joining()));
        }
    }
}
