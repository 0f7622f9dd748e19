package dev.weir.redis.internal;

import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.store.CallerOverrides;
import dev.weir.internal.store.PolicyCaller;
import dev.weir.internal.support.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The fleet's live overrides: of policies by {@code overrides.lua}, and of callers by {@code caller-overrides.lua}. */
final class SharedOverrides implements CallerOverrides {
    private static final Pattern VALUE = Pattern.compile("(\\d{1,18})\n([^\n]*)\n([^\n]*)\n(.*)", Pattern.DOTALL);
    private static final String OF_CALLERS = "overrides for single callers";

    private final SideScripts scripts;
    private final Script.Library library;
    private final List<Object> keysOfCallers;
    private final List<Object> allKeys;
    private volatile long version;

    SharedOverrides(SideScripts scripts, Script.Library library, RedisKeys keys) {
        this.scripts = scripts;
        this.library = library;
        this.keysOfCallers = List.of(keys.besideOverrides("callers"), keys.besideOverrides("version"));
        this.allKeys = List.of(keys.overrides(), keysOfCallers.get(0), keysOfCallers.get(1));
    }

    CompletableFuture<Map<String, LiveOverride>> ofPolicies() {
        return run().thenApply(reply -> {
            Map<String, LiveOverride> overrides = new HashMap<>();
            for (int i = 1; i + 1 < reply.size(); i += 2) {
                String policyId = reply.get(i);
                parse(reply.get(i + 1)).ifPresent(override -> overrides.put(policyId, override));
            }
            version = Long.parseLong(reply.get(0));
            return overrides;
        });
    }

    CompletableFuture<?> overridePolicy(String policyId, @Nullable LiveOverride override) {
        return override == null ? run(policyId) : run(policyId, format(override));
    }

    private CompletableFuture<List<String>> run(Object... arguments) {
        return scripts.run("live overrides", library.overrides(), allKeys, arguments);
    }

    @Override
    public long version() {
        return version;
    }

    @Override
    public Map<PolicyCaller, LiveOverride> readAll() {
        Map<PolicyCaller, LiveOverride> overrides = new HashMap<>();
        SideScripts.scan(
                cursor -> runOnCallers("page", cursor),
                (field, value) ->
                        parse(value).ifPresent(override -> overrides.put(PolicyCaller.parse(field), override)));
        return overrides;
    }

    @Override
    public boolean write(PolicyCaller whose, @Nullable LiveOverride override) {
        String field = whose.toString();
        return SideScripts.await(
                        override == null
                                ? runOnCallers("revert", field)
                                : runOnCallers("set", field, format(override), MOST))
                .contains("done");
    }

    private CompletableFuture<List<String>> runOnCallers(Object... arguments) {
        return scripts.run(OF_CALLERS, library.callerOverrides(), keysOfCallers, arguments);
    }

    private static Optional<LiveOverride> parse(String stored) {
        return Optional.of(VALUE.matcher(stored))
                .filter(Matcher::matches)
                .map(value -> new LiveOverride(
                        value.group(2), value.group(3), Long.parseLong(value.group(1)), value.group(4)));
    }

    private static String format(LiveOverride override) {
        return String.join(
                "\n",
                Long.toString(override.untilMillis()),
                Text.tidy(override.rate()),
                Text.tidy(override.mode()),
                override.author());
    }
}
