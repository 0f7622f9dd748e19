package dev.weir.redis.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.support.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The fleet's live overrides, kept by {@code overrides.lua}. */
final class SharedOverrides {
    private static final Pattern VALUE = Pattern.compile("(\\d{1,18})\n([^\n]*)\n([^\n]*)\n(.*)", Pattern.DOTALL);

    private final Script script;
    private final List<Object> key;

    SharedOverrides(Script script, RedisKeys keys) {
        this.script = script;
        this.key = List.of(keys.overrides());
    }

    CompletableFuture<Map<String, LiveOverride>> read(Calls calls) {
        return run(calls).thenApply(reply -> {
            Map<String, LiveOverride> overrides = new HashMap<>();
            for (int i = 0; i + 1 < reply.size(); i += 2) {
                Matcher value = VALUE.matcher(new String(reply.get(i + 1), UTF_8));
                if (value.matches()) {
                    overrides.put(
                            new String(reply.get(i), UTF_8),
                            new LiveOverride(
                                    value.group(2), value.group(3), Long.parseLong(value.group(1)), value.group(4)));
                }
            }
            return overrides;
        });
    }

    CompletableFuture<List<byte[]>> write(Calls calls, String policyId, @Nullable LiveOverride override) {
        if (override == null) {
            return run(calls, policyId);
        }
        String until = Long.toString(override.untilMillis());
        return run(
                calls,
                policyId,
                String.join("\n", until, Text.tidy(override.rate()), Text.tidy(override.mode()), override.author()));
    }

    private CompletableFuture<List<byte[]>> run(Calls calls, Object... arguments) {
        return calls.eval(script, RedissonVersions.LIST, key, Script.arguments(arguments));
    }
}
