package dev.weir.cli;

import dev.weir.caller.internal.Rule;
import dev.weir.config.internal.Settings;
import dev.weir.config.internal.Stage;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.path.RawPaths;
import dev.weir.internal.policy.Allowance;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.policy.RateSyntax;
import dev.weir.runtime.internal.ActiveSettings;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Which policies a request meets, stage by stage, with no container to route it. */
final class Routing {
    private static final List<Stage> IN_TURN = List.of(Stage.EARLY, Stage.FILTER, Stage.REST);

    private Routing() {}

    static List<String> segmentsOf(String target) {
        int query = target.indexOf('?');
        String path = query < 0 ? target : target.substring(0, query);
        return path.indexOf('%') < 0 && path.indexOf(';') < 0
                ? PathPattern.segments(path)
                : PathPattern.segments(String.join("/", RawPaths.segments(path)));
    }

    /** In the order of the stages, without those where it meets none. */
    static Map<Stage, List<Rule>> rulesFor(ActiveSettings active, String method, List<String> path) {
        Settings.Fixed fixed = active.settings.fixed();
        List<List<String>> readings = List.of(path);
        Map<Stage, List<Rule>> met = new EnumMap<>(Stage.class);
        if (fixed.adminRole() != null
                && Collections.indexOfSubList(path, PathPattern.segments(fixed.adminPath())) == 0) {
            putAny(met, Stage.EARLY, active.rulesForAdmin(method, readings));
        } else {
            Set<String> seen = new HashSet<>();
            String usagePath = fixed.usagePath();
            boolean asksForUsage = usagePath != null && path.equals(PathPattern.segments(usagePath));
            for (Stage stage : IN_TURN) {
                if (active.hasPaths(stage)) {
                    List<Rule> rules = active.rulesFor(stage, method, readings, List.of(), seen);
                    putAny(
                            met,
                            stage,
                            asksForUsage
                                    ? rules.stream()
                                            .filter(active::namesUsagePath)
                                            .toList()
                                    : rules);
                }
            }
        }
        return met;
    }

    private static void putAny(Map<Stage, List<Rule>> met, Stage stage, List<Rule> rules) {
        if (!rules.isEmpty()) {
            met.put(stage, rules);
        }
    }

    static String limitOf(PolicyDefinition policy) {
        int slots = policy.concurrency().slots();
        String rates = RateSyntax.format(policy.rates());
        return slots == Allowance.ANY_NUMBER
                ? rates
                : (policy.rates().isEmpty() ? "" : rates + " and ") + slots + " at once";
    }
}
