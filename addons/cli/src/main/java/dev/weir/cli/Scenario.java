package dev.weir.cli;

import dev.weir.cli.log.LoggedRequest;
import dev.weir.cli.log.Logs;
import dev.weir.config.internal.PolicySettings;
import dev.weir.config.internal.Settings;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.support.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Settings, and logs to replay through them. */
record Scenario(SettingsFile file, Settings settings, Logs logs, List<String> contextPath) {
    /** The path within the application; null for a request to another one. */
    @Nullable
    List<String> pathOf(LoggedRequest line) {
        List<String> path = Routing.segmentsOf(line.target());
        return path.size() >= contextPath.size()
                        && path.subList(0, contextPath.size()).equals(contextPath)
                ? path.subList(contextPath.size(), path.size())
                : null;
    }

    ReplayedRequest requestOf(LoggedRequest line) {
        return new ReplayedRequest(line, pathOf(line), settings.proxies().header());
    }

    /** The headers that any policy can read, in lower case. */
    static Set<String> headersReadBy(Settings settings) {
        Set<String> names = new HashSet<>(
                List.of(LoggedRequest.FORWARDED, Text.lower(settings.proxies().header())));
        settings.policies().stream().flatMap(PolicySettings::terms).forEach(term -> {
            if (term.source() == KeySource.HEADER || term.source() == KeySource.COOKIE) {
                names.add(term.source() == KeySource.COOKIE ? "cookie" : Text.lower(term.name()));
            }
        });
        return names;
    }
}
