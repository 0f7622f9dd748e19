package dev.weir.redis.internal;

import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.store.Overrides;
import dev.weir.internal.support.Futures;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The fleet's live overrides: of policies by {@code overrides.lua}, and of callers by {@code caller-overrides.lua}. */
final class SharedOverrides implements Overrides {
    private static final String OF_CALLERS = "overrides for single callers";

    private final SideScripts scripts;
    private final Script.Library library;
    private final List<Object> keysOfCallers;
    private final List<Object> allKeys;
    private volatile long latest;

    SharedOverrides(SideScripts scripts, Script.Library library, RedisKeys keys) {
        this.scripts = scripts;
        this.library = library;
        this.keysOfCallers = List.of(
                keys.besideOverrides("callers"), keys.besideOverrides("version"), keys.besideOverrides("changes"));
        this.allKeys = List.of(keys.overrides(), keysOfCallers.get(0), keysOfCallers.get(1));
    }

    @Override
    public Map<String, LiveOverride> ofPolicies() {
        Map<String, LiveOverride> overrides = new HashMap<>();
        latest = Long.parseLong(SideScripts.forEachPair(
                run(),
                (policyId, value) ->
                        LiveOverride.parse(value).ifPresent(override -> overrides.put(policyId, override))));
        return overrides;
    }

    @Override
    public void write(String policyId, @Nullable LiveOverride override) {
        run(override == null ? new Object[] {policyId} : new Object[] {policyId, override.format()});
    }

    private List<String> run(Object... arguments) {
        return Futures.replyOf(scripts.run("live overrides", library.overrides(), allKeys, arguments));
    }

    @Override
    public Update ofCallersSince(long version) {
        long wanted = latest;
        Map<PolicyCaller, Optional<LiveOverride>> found = new HashMap<>();
        BiConsumer<String, String> keep =
                (field, value) -> found.put(PolicyCaller.parse(field), LiveOverride.parse(value));
        long reached = version;
        for (long before = 0; before < reached && reached < wanted; ) {
            before = reached;
            reached = Long.parseLong(SideScripts.forEachPair(
                    Futures.replyOf(runOnCallers("since", String.format(Locale.ROOT, "%016d", reached))), keep));
        }
        // A Redis that has lost changes is at an earlier version than this node.
        if (version == wanted || (version < wanted && reached >= wanted)) {
            return new Update(reached, false, found);
        }
        found.clear();
        SideScripts.scan(cursor -> runOnCallers("page", cursor), Integer.MAX_VALUE, keep);
        return new Update(wanted, true, found);
    }

    @Override
    public boolean write(PolicyCaller whose, @Nullable LiveOverride override) {
        String field = whose.toString();
        return Futures.replyOf(
                        override == null
                                ? runOnCallers("revert", field)
                                : runOnCallers("set", field, override.format(), MOST_CALLERS))
                .contains("done");
    }

    private CompletableFuture<List<String>> runOnCallers(Object... arguments) {
        return scripts.run(OF_CALLERS, library.callerOverrides(), keysOfCallers, arguments);
    }
}
