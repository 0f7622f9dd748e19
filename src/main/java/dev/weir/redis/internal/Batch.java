package dev.weir.redis.internal;

import dev.weir.Algorithm;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.CompiledRate;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Operations that travel in one call of {@code decide.lua}, whose head describes the bytes written here.
 *
 * <p>Equal requests are <em>merged</em>: they travel once, with their number. The script admits as many of them as fit,
 * with one charge for their sum, and refuses the rest, so a hot key costs Redis one decision a batch and a refusal
 * never needs a second round trip. {@link ScriptReply} then gives each caller the figures that it would have had alone.
 */
final class Batch {
    /** These bound how long one call can block Redis. */
    static final int MOST_GROUPS = 128;

    private static final int MOST_KEYS = 512;
    private static final int MOST_IN_A_GROUP = 1024;

    /** A calendar's boundaries are offered from this long ago, which with two of them covers as much ahead. */
    private static final long CALENDAR_SLACK_MICROS = 30_000_000;

    final List<List<Operation>> groups = new ArrayList<>();
    final List<Object> keys = new ArrayList<>();

    private final Map<List<PermitRequest>, List<Operation>> joinable = new HashMap<>();
    private final Map<String, Integer> keyIndexes = new HashMap<>();
    private final Map<CompiledRate, Integer> rateIndexes = new LinkedHashMap<>();
    private int mostKeys;
    private int figureBytes;
    private boolean hasChanges;
    private boolean hasSlots;
    private boolean hasNotices;
    private boolean keepsOrder;
    /** The last group of each caller's releases. */
    private final Map<String, List<Operation>> releases = new HashMap<>();

    boolean isFull() {
        return groups.size() >= MOST_GROUPS || mostKeys >= MOST_KEYS;
    }

    void add(Operation operation) {
        List<PermitRequest> mergeKey = operation.mergeKey();
        boolean isRelease = operation.kind == Operation.Kind.RELEASE;
        List<Operation> group =
                isRelease ? releases.get(operation.stem()) : mergeKey == null ? null : joinable.get(mergeKey);
        figureBytes += operation.figures.length;
        hasChanges |= operation.kind.isChange();
        if (group == null || group.size() == MOST_IN_A_GROUP) {
            group = new ArrayList<>(1);
            // Releases go first where they can, so that the calls on either side of one still merge.
            boolean goesFirst = isRelease && !keepsOrder;
            groups.add(goesFirst ? 0 : groups.size(), group);
            for (PermitRequest asked : operation.requests) {
                int percents = asked.policy.notices.percents.size();
                mostKeys += 3 + asked.rates.length * (percents > 0 ? 2 : 1);
                figureBytes += percents;
            }
            if (mergeKey != null) {
                joinable.put(mergeKey, group);
            } else if (operation.kind != Operation.Kind.SPEND && !goesFirst) {
                // A call that came after a refund must not be merged into one that runs before it.
                joinable.clear();
                keepsOrder = true;
                if (!isRelease) {
                    releases.clear();
                }
            }
            if (isRelease) {
                releases.put(operation.stem(), group);
            }
        }
        group.add(operation);
    }

    List<Operation> operations() {
        return groups.stream().flatMap(List::stream).toList();
    }

    /** Fills {@link #keys}, and returns the script's one argument. Both moments are in Redis's time. */
    byte[] encode(long nowMicros, long deadlineMicros, long leaseMicros) {
        ByteBuffer body = ByteBuffer.allocate(9 * groups.size() + 17 * mostKeys + figureBytes);
        for (List<Operation> group : groups) {
            Operation first = group.get(0);
            body.put((byte) first.kind.code)
                    .putShort((short) group.size())
                    .putShort((short) first.requests.length)
                    .putInt(group.size() * first.figures.length);
            group.forEach(operation -> body.put(operation.figures));
            for (int i = 0; i < first.requests.length; i++) {
                write(first, first.requests[i], first.stems[i], leaseMicros, body);
            }
        }
        ByteBuffer out = ByteBuffer.allocate(21 + 49 * rateIndexes.size() + body.position());
        put(out, deadlineMicros, ThreadLocalRandom.current().nextLong(1L << 39))
                .put(flag(hasChanges))
                .put(flag(hasSlots))
                .put(flag(hasNotices))
                .putShort((short) rateIndexes.size());
        for (CompiledRate rate : rateIndexes.keySet()) {
            put(out.put(code(rate.algorithm)), rate.permits, rate.capacity, rate.periodMicros);
            if (rate.algorithm == Algorithm.CALENDAR) {
                long from = nowMicros - CALENDAR_SLACK_MICROS;
                long boundary = rate.calendarEnd(from);
                put(out, from, boundary, rate.calendarEnd(boundary));
            }
        }
        out.put(body.flip());
        return Arrays.copyOf(out.array(), out.position());
    }

    private void write(Operation operation, PermitRequest asked, String stem, long leaseMicros, ByteBuffer body) {
        CompiledPolicy policy = asked.policy;
        body.putShort(keyIndex(stem + RedisKeys.BAN))
                .putShort(policy.opensCharges ? keyIndex(stem + RedisKeys.OPEN) : 0)
                .putShort(asked.takesSlot() ? keyIndex(stem + RedisKeys.HOLDERS) : 0)
                .put(flag(policy.shadow));
        put(body, asked.cost, asked.needed, asked.mayBan ? policy.banMicros : 0)
                .putShort((short) asked.rates.length)
                .put((byte) policy.notices.percents.size());
        policy.notices.percents.forEach(percent -> body.put(percent.byteValue()));
        for (CompiledRate rate : asked.rates) {
            boolean notices = operation.notices(asked, rate);
            hasNotices |= notices;
            body.putShort(keyIndex(stem + rate.shape))
                    .putShort(rateIndexes
                            .computeIfAbsent(rate, unused -> rateIndexes.size() + 1)
                            .shortValue())
                    .putShort(notices ? keyIndex(stem + rate.shape + RedisKeys.NOTICED) : 0);
        }
        if (asked.takesSlot()) {
            hasSlots = true;
            put(body, asked.slots, Math.min(leaseMicros, policy.maxHoldMicros));
        }
    }

    private static byte flag(boolean isSet) {
        return (byte) (isSet ? 1 : 0);
    }

    private static ByteBuffer put(ByteBuffer out, long... numbers) {
        for (long number : numbers) {
            out.putDouble((double) number);
        }
        return out;
    }

    private short keyIndex(String key) {
        Integer known = keyIndexes.putIfAbsent(key, keys.size() + 1);
        if (known != null) {
            return known.shortValue();
        }
        keys.add(key);
        return (short) keys.size();
    }

    private static byte code(Algorithm algorithm) {
        return switch (algorithm) {
            case AUTO, SLIDING_WINDOW, REDISSON -> 1;
            case FIXED_WINDOW -> 2;
            case TOKEN_BUCKET -> 3;
            case CALENDAR -> 4;
        };
    }
}
