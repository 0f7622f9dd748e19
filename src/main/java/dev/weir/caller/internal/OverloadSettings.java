package dev.weir.caller.internal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.key.KeyParser;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.support.Text;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The settings under {@code ratelimit.overload}. */
public record OverloadSettings(
        List<PathPattern> paths,
        List<PathPattern> excludedPaths,
        KeyExpression key,
        Ranked first,
        Ranked last,
        boolean isShadow) {
    /** The requests that {@code first} or {@code last} names. */
    public record Ranked(List<PathPattern> paths, CallerList callers) {
        public static final Ranked NONE = new Ranked(List.of(), CallerList.NONE);

        public static Ranked parse(String list, KeyParser keys) {
            Map<Boolean, List<String>> arePaths = Text.items(list).stream()
                    .collect(Collectors.partitioningBy(item -> item.matches("(?:[A-Za-z|]+ )*[/*].*")));
            return new Ranked(
                    requireNonNull(arePaths.get(true)).stream()
                            .flatMap(path -> PathPattern.parseAll(path).stream())
                            .toList(),
                    CallerList.parse(
                            requireNonNull(arePaths.get(false)).stream()
                                    .map(item -> item.replace(",", "\\,"))
                                    .collect(joining(",")),
                            keys));
        }
    }
}
