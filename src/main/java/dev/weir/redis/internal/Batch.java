package dev.weir.redis.internal;

import dev.weir.Algorithm;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.RateResult;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Operations that travel in one call of {@code decide.lua}, whose head describes the bytes written here. Equal claims
 * go as one that costs their sum, so a hot key costs Redis one decision a batch.
 */
final class Batch {
    /** These bound how long one call can block Redis. */
    private static final int MOST_GROUPS = 128;

    private static final int MOST_KEYS = 512;
    private static final int MOST_IN_A_GROUP = 1024;
    /** A calendar's boundaries are offered from this long ago, which with two of them covers as much ahead. */
    private static final long CALENDAR_SLACK_MICROS = 30_000_000;

    final List<List<Operation>> groups = new ArrayList<>();
    final List<Object> keys = new ArrayList<>();

    private final Map<PermitRequest, List<Operation>> openGroups = new HashMap<>();
    private final Map<String, Integer> keyIndexes = new HashMap<>();
    private final Map<CompiledRate, Integer> quotaIndexes = new LinkedHashMap<>();
    private int operations;
    private int mostKeys;
    private long deadlineNanos;

    boolean isFull() {
        return groups.size() >= MOST_GROUPS || mostKeys >= MOST_KEYS;
    }

    void add(Operation operation) {
        if (groups.isEmpty() || operation.deadlineNanos - deadlineNanos < 0) {
            deadlineNanos = operation.deadlineNanos;
        }
        PermitRequest permitRequest = operation.mergeable();
        List<Operation> group = permitRequest == null ? null : openGroups.get(permitRequest);
        if (group == null || group.size() == MOST_IN_A_GROUP) {
            group = new ArrayList<>(1);
            groups.add(group);
            for (Operation.Part part : operation.parts) {
                mostKeys += 1 + part.rates().size();
            }
            if (permitRequest != null) {
                openGroups.put(permitRequest, group);
            }
        }
        group.add(operation);
        operations++;
    }

    int operations() {
        return operations;
    }

    void fail(RedisFailure failure) {
        groups.forEach(group -> group.forEach(operation -> operation.waiter.fail(failure)));
    }

    /** Fills {@link #keys}, and returns the script's one argument. Its deadline is the earliest of the operations'. */
    byte[] encode(RedisClock clock, long nowNanos) {
        ByteBuffer body = ByteBuffer.allocate(3 * groups.size() + 28 * mostKeys);
        for (List<Operation> group : groups) {
            Operation first = group.get(0);
            body.put((byte) first.kind.code).putShort((short) first.parts.size());
            for (Operation.Part part : first.parts) {
                write(part, group.size(), body);
            }
        }
        ByteBuffer out = ByteBuffer.allocate(18 + 49 * quotaIndexes.size() + body.position());
        put(out, clock.at(deadlineNanos), ThreadLocalRandom.current().nextLong(1L << 39))
                .putShort((short) quotaIndexes.size());
        for (CompiledRate rate : quotaIndexes.keySet()) {
            put(out.put(code(rate.algorithm)), rate.permits, rate.capacity, rate.periodMicros);
            if (rate.algorithm == Algorithm.CALENDAR) {
                long from = clock.at(nowNanos) - CALENDAR_SLACK_MICROS;
                long boundary = rate.calendarEnd(from);
                put(out, from, boundary, rate.calendarEnd(boundary));
            }
        }
        out.put(body.flip());
        return Arrays.copyOf(out.array(), out.position());
    }

    /** A sum that does not fit says nothing of each claim alone, so it starts no ban. */
    private void write(Operation.Part part, int times, ByteBuffer body) {
        body.putShort(keyIndex(part.stem() + RedisKeys.GUARD)).put((byte) part.flags());
        put(body, part.cost() * times, times == 1 ? part.banMicros() : 0)
                .putShort((short) part.rates().size());
        for (int i = 0; i < part.rates().size(); i++) {
            CompiledRate rate = part.rates().get(i);
            body.putShort(keyIndex(part.stem() + rate.shape))
                    .putShort(quotaIndexes
                            .computeIfAbsent(rate, unused -> quotaIndexes.size() + 1)
                            .shortValue());
            if (!part.receipts().isEmpty()) {
                RateResult receipt = part.receipts().get(i);
                put(body, receipt.generation(), receipt.mark(), receipt.drained());
            }
        }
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
