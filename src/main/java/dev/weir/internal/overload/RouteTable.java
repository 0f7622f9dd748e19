package dev.weir.internal.overload;

import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A node's routes by their names. Guarded by the {@link Shedder}.
 *
 * <p>A servlet on {@code /*} is one route to its container, though its paths may depend on quite different things. So
 * a path that it often serves becomes a route of its own. A client can make paths up, so a path must earn that with
 * good answers while its servlet is healthy: a flood can then neither fill the table nor hide in new routes.
 */
final class RouteTable {
    static final int MOST_ROUTES = 1000;
    static final int MOST_PATHS = 500;

    private final Map<String, RouteLoad> declared = new HashMap<>();
    private final Map<String, RouteLoad> paths = new HashMap<>();
    private final Map<String, Load> candidates = new HashMap<>();
    private final Map<RouteLoad, String> names = new LinkedHashMap<>();

    RouteLoad of(RouteName name) {
        RouteLoad own = name.path() == null ? null : paths.get(name.path());
        return own != null
                ? own
                : declared.computeIfAbsent(
                        declared.size() < MOST_ROUTES || declared.containsKey(name.declared())
                                ? name.declared()
                                : "other routes",
                        this::add);
    }

    private RouteLoad add(String name) {
        RouteLoad route = new RouteLoad();
        names.put(route, name);
        return route;
    }

    /** Takes the latency of a good answer from a healthy route. */
    void served(RouteName name, long latency) {
        String path = name.path();
        if (path == null || paths.size() >= MOST_PATHS || paths.containsKey(path)) {
            return;
        }
        if (candidates.size() >= MOST_PATHS) {
            candidates.clear();
        }
        Load first = candidates.computeIfAbsent(path, unused -> new Load());
        first.samples++;
        first.latencies += (double) latency;
        if (first.samples >= RouteLoad.FIRST_SAMPLES) {
            candidates.remove(path);
            paths.computeIfAbsent(path, this::add).startFrom(first);
        }
    }

    Collection<RouteLoad> all() {
        return names.keySet();
    }

    List<String> tightNames() {
        return names.entrySet().stream()
                .filter(route -> route.getKey().isTight)
                .map(Map.Entry::getValue)
                .sorted()
                .toList();
    }

    int size() {
        return names.size() + candidates.size();
    }
}
