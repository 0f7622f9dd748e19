package dev.weir.caller.internal;

import dev.weir.internal.path.PathPattern;
import dev.weir.internal.path.Routes;
import dev.weir.internal.policy.RateSyntax;
import dev.weir.internal.support.Bounds;
import dev.weir.internal.support.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A policy's {@code paths} and {@code costs}, and what they make of a request. */
public record PolicyRoutes(List<PathPattern> paths, List<Cost> costs) {
    public static final PolicyRoutes NONE = new PolicyRoutes(List.of(), List.of());

    /** One item of {@code costs}. */
    public record Cost(PathPattern path, long permits) {}

    public static List<Cost> parseCosts(String list) {
        List<Cost> costs = new ArrayList<>();
        for (String item : Text.items(list)) {
            int equals = item.lastIndexOf('=');
            if (equals < 0) {
                throw new IllegalArgumentException(
                        Text.quote(item) + " has no cost; expected such as \"POST /api/export=10, /api/search/*=2\"");
            }
            long permits = Bounds.count("a cost", RateSyntax.count(item.substring(equals + 1)));
            PathPattern.parseAll(item.substring(0, equals)).forEach(path -> costs.add(new Cost(path, permits)));
        }
        return List.copyOf(costs);
    }

    /** The cost of the first item that matches. A path that can be read in two ways pays the higher. */
    long costOf(Call call, long otherwise) {
        RequestTarget target = costs.isEmpty() ? null : call.target();
        if (target == null) {
            return otherwise;
        }
        return target.readings().stream()
                .mapToLong(path -> costs.stream()
                        .filter(cost -> cost.path.matches(target.method(), path))
                        .mapToLong(Cost::permits)
                        .findFirst()
                        .orElse(otherwise))
                .max()
                .orElse(otherwise);
    }

    /** A variable of the policy's path, or else of the route, which is all that an annotation has. */
    Optional<String> variable(Call call, String name) {
        RequestTarget target = call.target();
        if (target == null) {
            return Optional.empty();
        }
        List<String> values = target.readings().stream()
                .flatMap(path -> matching(target, path)
                        .filter(pattern -> pattern.variables().contains(name))
                        .map(pattern -> path.get(pattern.variables().indexOf(name)))
                        .limit(1))
                .distinct()
                .toList();
        // Frameworks disagree on what dots mean, so the application could serve any of these.
        if (values.size() > 1
                && target.readings().stream().anyMatch(path -> path.contains("..") || path.contains("."))) {
            throw new BadCallException(400, "The path has dots that make its " + name + " ambiguous.");
        }
        return values.stream().findFirst();
    }

    Optional<String> route(Call call) {
        RequestTarget target = call.target();
        return target == null
                ? Optional.empty()
                : Optional.of(Routes.name(
                        target.method(),
                        target.readings().stream()
                                .flatMap(path -> matching(target, path))
                                .min(Routes.MOST_EXACT_FIRST)
                                .orElseGet(() -> PathPattern.below("/"))));
    }

    String patternOf(Call call) {
        RequestTarget target = paths.size() < 2 ? null : call.target();
        return target == null
                ? ""
                : paths.stream()
                        .filter(pattern ->
                                target.readings().stream().anyMatch(path -> pattern.matches(target.method(), path)))
                        .map(PathPattern::text)
                        .findFirst()
                        .orElse("");
    }

    private Stream<PathPattern> matching(RequestTarget target, List<String> path) {
        String method = target.method().equals("HEAD") ? "GET" : target.method();
        return Stream.concat(paths.stream(), Stream.ofNullable(target.route()))
                .filter(pattern -> pattern.matches(method, path));
    }
}
