package dev.weir.redis.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.support.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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

    Map<String, LiveOverride> read(RedisConnection connection, long deadlineNanos) throws RedisFailure {
        List<byte[]> reply = run(connection, deadlineNanos);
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
    }

    void write(RedisConnection connection, String policyId, @Nullable LiveOverride override, long deadlineNanos)
            throws RedisFailure {
        if (override == null) {
            run(connection, deadlineNanos, policyId);
        } else {
            run(
                    connection,
                    deadlineNanos,
                    policyId,
                    String.join(
                            "\n",
                            Long.toString(override.untilMillis()),
                            Text.tidy(override.rate()),
                            Text.tidy(override.mode()),
                            override.author()));
        }
    }

    private List<byte[]> run(RedisConnection connection, long deadlineNanos, String... arguments) throws RedisFailure {
        Object[] encoded =
                Stream.of(arguments).map(argument -> argument.getBytes(UTF_8)).toArray();
        return connection.await(
                () -> connection.<List<byte[]>>eval(script, RedissonVersions.LIST, key, encoded), deadlineNanos);
    }
}
