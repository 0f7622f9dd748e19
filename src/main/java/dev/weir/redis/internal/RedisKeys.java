package dev.weir.redis.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import org.redisson.connection.CRC16;

/**
 * Format version 1 of the keys: {@code <namespace>:v1:{<policy>:<caller>}:<shape>}. The braces are the Cluster hash
 * tag, which keeps one caller's rates and ban in one slot.
 */
final class RedisKeys {
    static final int SLOTS = 16384;
    static final String GUARD = "ban";

    private final String prefix;

    RedisKeys(String namespace) {
        this.prefix = namespace + ":v1:";
    }

    /** What all of a caller's keys under a policy begin with. */
    String stem(CompiledPolicy policy, CallerId caller) {
        return prefix + "{" + policy.id + ":" + caller + "}:";
    }

    String overrides() {
        return prefix + "overrides";
    }

    /** A stem in the slot of {@link #overrides}, which is that of its whole name. */
    String overridesStem() {
        return prefix + "{" + overrides() + "}:";
    }

    int slot(String stem) {
        return CRC16.crc16(
                        stem.substring(prefix.length() + 1, stem.length() - 2).getBytes(UTF_8))
                % SLOTS;
    }
}
