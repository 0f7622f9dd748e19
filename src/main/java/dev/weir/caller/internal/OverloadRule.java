package dev.weir.caller.internal;

import dev.weir.caller.KeyResolver;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.overload.Rank;
import dev.weir.internal.overload.RouteName;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.path.Routes;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.Warnings;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells which requests may be shed, whose they are, and in what order. */
public final class OverloadRule {
    /** A segment that names a function, or its version. Any other is taken for the id of a thing. */
    private static final Pattern WORD = Pattern.compile("[A-Za-z._-]{1,30}|v\\d{1,2}");

    private static final int DEEPEST_SHAPE = 4;

    public final OverloadSettings settings;
    public final boolean runsResolver;

    private final KeyReader key;
    private final Predicate<Call> isFirst;
    private final Predicate<Call> isLast;

    public OverloadRule(OverloadSettings settings, Map<String, KeyResolver> resolvers, Warnings warnings) {
        Function<KeyExpression, KeyReader> readers = expression -> new KeyReader(
                expression, resolvers, new PolicyRoutes(settings.paths(), List.of()), "overload", warnings);
        this.settings = settings;
        this.key = readers.apply(settings.key());
        this.isFirst = matcher(settings.first(), readers);
        this.isLast = matcher(settings.last(), readers);
        this.runsResolver = Stream.of(
                        settings.key().terms(),
                        settings.first().callers().terms(),
                        settings.last().callers().terms())
                .flatMap(terms -> terms)
                .anyMatch(term -> term.source() == KeySource.RESOLVER);
    }

    private static Predicate<Call> matcher(OverloadSettings.Ranked ranked, Function<KeyExpression, KeyReader> readers) {
        return ranked.callers().matcher(readers).or(call -> {
            RequestTarget target = call.target();
            return target != null
                    && matching(
                                    ranked.paths(),
                                    target.method(),
                                    target.readings().get(0))
                            != null;
        });
    }

    private static @Nullable PathPattern matching(List<PathPattern> patterns, String method, List<String> path) {
        for (PathPattern pattern : patterns) {
            if (pattern.matches(method, path)) {
                return pattern;
            }
        }
        return null;
    }

    /** The route that a request's latency counts for; null if the request may not be shed. */
    public @Nullable RouteName routeOf(RequestTarget target) {
        for (List<String> path : target.readings()) {
            PathPattern within = matching(settings.paths(), target.method(), path);
            if (within != null && matching(settings.excludedPaths(), target.method(), path) == null) {
                PathPattern served = target.route();
                PathPattern route = served == null
                                || (served.subtree()
                                        && served.segments().size()
                                                < within.segments().size())
                        ? within
                        : served;
                String name = Routes.name(target.method(), route);
                return new RouteName(
                        name,
                        route.subtree()
                                ? name.substring(0, name.lastIndexOf('*'))
                                        + shapeOf(path, route.segments().size())
                                : null);
            }
        }
        return null;
    }

    /** The segments from one on, such as {@code orders/{}/items}. */
    private static String shapeOf(List<String> path, int from) {
        StringJoiner shape = new StringJoiner("/");
        for (int i = from; i < Math.min(path.size(), from + DEEPEST_SHAPE); i++) {
            shape.add(WORD.matcher(path.get(i)).matches() ? Text.lower(path.get(i)) : "{}");
        }
        return shape.toString();
    }

    public CallerId callerOf(Call call) {
        CallerId found = key.identify(call, false);
        return found != null ? found : new CallerId("ip", call.address().orElse("unknown"));
    }

    public Rank rankOf(Call call) {
        return isLast.test(call) ? Rank.LAST : isFirst.test(call) ? Rank.FIRST : Rank.NORMAL;
    }
}
