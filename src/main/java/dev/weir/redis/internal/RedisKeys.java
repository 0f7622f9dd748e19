package dev.weir.redis.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.internal.account.PermitRequest;
import java.time.LocalDate;
import org.redisson.connection.CRC16;

/**
 * Format version 1 of the keys: {@code <namespace>:v1:{<policy>:<caller>}:<shape>}. The braces are the Cluster hash
 * tag, which keeps one caller's rates and ban in one hash slot.
 */
final class RedisKeys {
    static final String BAN = "ban";
    static final String OPEN = "open";
    static final String NOTICED = ":noticed";
    static final String HOLDERS = "slots";

    private static final int HASH_SLOTS = 16384;

    private final String prefix;

    RedisKeys(String namespace) {
        this.prefix = namespace + ":v1:";
    }

    /** What all of a caller's keys under a policy begin with. */
    String stem(PermitRequest permitRequest) {
        return prefix + "{" + permitRequest.policy.id + ":" + permitRequest.caller + "}:";
    }

    String overrides() {
        return prefix + "overrides";
    }

    /** A key in the hash slot of {@link #overrides}, which has no hash tag of its own. */
    String besideOverrides(String name) {
        return prefix + "{" + overrides() + "}:" + name;
    }

    String usage(String policyId, LocalDate day, int page) {
        return prefix + "{usage:" + policyId + ":" + day + ":" + page + "}";
    }

    String ledger(String policyId) {
        return prefix + "{usage:" + policyId + ":ledger}";
    }

    String board(String topic) {
        return prefix + "{board:" + topic + "}";
    }

    /** A key for a probe, in the hash slot of another. */
    String probeBeside(String key) {
        return prefix + "{" + hashTag(key) + "}:probe";
    }

    static int hashSlot(String key) {
        return CRC16.crc16(hashTag(key).getBytes(UTF_8)) % HASH_SLOTS;
    }

    private static String hashTag(String key) {
        int brace = key.indexOf('{');
        return brace < 0 ? key : key.substring(brace + 1, key.indexOf('}'));
    }
}
