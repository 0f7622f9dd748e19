package dev.weir.internal.path;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.joining;

import dev.weir.internal.support.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The routes that the application's web framework serves. A filter runs before the framework has chosen one, so Weir
 * chooses by itself. It ignores what a variable's own expression allows, which can only merge routes. Thread-safe.
 */
public final class Routes {
    /** The one that a framework would choose comes first: it has a name where the other has a variable, or goes on. */
    public static final Comparator<PathPattern> MOST_EXACT_FIRST = Comparator.comparing(Routes::shape);

    /** A variable of Jakarta REST or Spring, whose expression may hold braces and slashes. */
    private static final Pattern VARIABLE = Pattern.compile("\\{\\s*(\\*?)([\\w.-]*)\\s*(:(?:[^{}]|\\{[^{}]*})*+)?}");

    private static final Pattern REST_OF_PATH = Pattern.compile(":\\s*\\.[*+]\\s*");

    private final Set<PathPattern> all = new LinkedHashSet<>();
    private volatile @Nullable PathIndex<PathPattern> index;

    /** Takes a template such as {@code /orders/{id: \d+}}, with no methods for all. */
    public synchronized void add(Set<String> methods, String template) {
        String plain = VARIABLE.matcher(template)
                .replaceAll(variable -> !variable.group(1).isEmpty()
                                || REST_OF_PATH
                                        .matcher(requireNonNullElse(variable.group(3), ""))
                                        .matches()
                        ? "**"
                        : "{$2}");
        List<String> segments = new ArrayList<>();
        List<String> variables = new ArrayList<>();
        boolean subtree = false;
        for (String segment : PathPattern.segments(plain)) {
            if (segment.contains("**")) {
                subtree = true;
                break;
            }
            segments.add(segment.matches(".*[{*?].*") ? PathPattern.ANY : segment);
            variables.add(segment.matches("\\{[\\w.-]+}") ? segment.substring(1, segment.length() - 1) : "");
        }
        all.add(new PathPattern(template, methods, List.copyOf(segments), List.copyOf(variables), subtree, ""));
        index = null;
    }

    private synchronized PathIndex<PathPattern> indexed() {
        PathIndex<PathPattern> made = new PathIndex<>(false);
        all.forEach(route -> made.add(route, route));
        index = made;
        return made;
    }

    /** The route of a path, whose first few segments lead to the framework; null if it has none. */
    public @Nullable PathPattern find(String method, List<String> path, int leading) {
        List<String> base = path.subList(0, Math.min(leading, path.size()));
        List<PathPattern> found = new ArrayList<>();
        requireNonNullElseGet(index, this::indexed)
                .find(counted(method), path.subList(base.size(), path.size()), found::add);
        return found.stream()
                .min(MOST_EXACT_FIRST)
                .map(route -> new PathPattern(
                        route.text(),
                        route.methods(),
                        Stream.concat(base.stream(), route.segments().stream()).toList(),
                        Stream.concat(base.stream().map(segment -> ""), route.variables().stream())
                                .toList(),
                        route.subtree(),
                        ""))
                .orElse(null);
    }

    /** Whether some request for a pattern would be served by one of these. */
    public synchronized boolean serve(PathPattern pattern) {
        return all.stream()
                .anyMatch(route -> route.overlaps(pattern)
                        && (route.methods().isEmpty()
                                || pattern.methods().isEmpty()
                                || !Collections.disjoint(route.methods(), pattern.methods())));
    }

    private static String shape(PathPattern route) {
        return route.segments().stream()
                        .map(segment -> segment.equals(PathPattern.ANY) ? "1" : "0")
                        .collect(joining())
                + (!route.subtree() ? "" : route.extension().isEmpty() ? "3" : "2");
    }

    /** Such as {@code GET /orders/{id}}. Nothing in it is a client's own text. */
    public static String name(String method, PathPattern route) {
        StringJoiner path = new StringJoiner("/", counted(method) + " /", "");
        for (int i = 0; i < route.segments().size(); i++) {
            String segment = route.segments().get(i);
            path.add(segment.equals(PathPattern.ANY) ? "{" + route.variables().get(i) + "}" : Text.lower(segment));
        }
        return (route.subtree() ? path.add("*" + route.extension()) : path).toString();
    }

    /** A HEAD does the work of a GET, and a client can make methods up. */
    private static String counted(String method) {
        return method.equals("HEAD") ? "GET" : PathPattern.METHODS.contains(method) ? method : "OTHER";
    }
}
