package dev.weir.redis.internal;

import dev.weir.Algorithm;
import dev.weir.internal.Quota;
import dev.weir.internal.Reading;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** Operations that travel in one call of {@code decide.lua}, whose head describes the bytes written here. */
final class Batch {
    /** Bounds how long one call can block Redis. */
    private static final int MOST_OPERATIONS = 128;

    private static final int MOST_KEYS = 512;
    /** A calendar's boundaries are offered from this long ago, which with two of them covers as much ahead. */
    private static final long CALENDAR_SLACK_MICROS = 30_000_000;

    final List<Operation> operations = new ArrayList<>();
    final List<Object> keys = new ArrayList<>();

    private final Map<String, Integer> keyIndexes = new HashMap<>();
    private final Map<Quota, Integer> quotaIndexes = new LinkedHashMap<>();
    private ByteBuffer body = ByteBuffer.allocate(256);
    private long deadlineNanos;

    boolean isFull() {
        return operations.size() >= MOST_OPERATIONS || keys.size() >= MOST_KEYS;
    }

    void add(Operation operation) {
        if (operations.isEmpty() || operation.deadlineNanos - deadlineNanos < 0) {
            deadlineNanos = operation.deadlineNanos;
        }
        operations.add(operation);
        reserve(3).put((byte) operation.kind.code).putShort((short) operation.parts.size());
        for (Operation.Part part : operation.parts) {
            List<Quota> quotas = part.quotas();
            reserve(21 + 28 * quotas.size())
                    .putShort(keyIndex(part.stem() + RedisKeys.GUARD))
                    .put((byte) part.flags())
                    .putDouble((double) part.cost())
                    .putDouble((double) part.banMicros())
                    .putShort((short) quotas.size());
            for (int i = 0; i < quotas.size(); i++) {
                Quota quota = quotas.get(i);
                body.putShort(keyIndex(part.stem() + quota.shape))
                        .putShort(quotaIndexes
                                .computeIfAbsent(quota, unused -> quotaIndexes.size() + 1)
                                .shortValue());
                if (operation.kind == Operation.Kind.SETTLE) {
                    Reading receipt = part.receipts().get(i);
                    body.putDouble((double) receipt.generation())
                            .putDouble((double) receipt.mark())
                            .putDouble((double) receipt.drained());
                }
            }
        }
    }

    private ByteBuffer reserve(int bytes) {
        if (body.remaining() < bytes) {
            body = ByteBuffer.allocate(4 * body.capacity() + bytes).put(body.flip());
        }
        return body;
    }

    private short keyIndex(String key) {
        Integer known = keyIndexes.putIfAbsent(key, keys.size() + 1);
        if (known != null) {
            return known.shortValue();
        }
        keys.add(key);
        return (short) keys.size();
    }

    /** The script's one argument. Its deadline is the earliest of the operations'. */
    byte[] argument(RedisClock clock, long nowNanos) {
        ByteBuffer out = ByteBuffer.allocate(18 + 49 * quotaIndexes.size() + body.position());
        out.putDouble((double) clock.at(deadlineNanos))
                .putDouble((double) ThreadLocalRandom.current().nextLong(1L << 39))
                .putShort((short) quotaIndexes.size());
        for (Quota quota : quotaIndexes.keySet()) {
            out.put(code(quota.algorithm))
                    .putDouble((double) quota.permits)
                    .putDouble((double) quota.capacity)
                    .putDouble((double) quota.periodMicros);
            if (quota.algorithm == Algorithm.CALENDAR) {
                long from = clock.at(nowNanos) - CALENDAR_SLACK_MICROS;
                long boundary = quota.calendarEnd(from);
                out.putDouble((double) from).putDouble((double) boundary).putDouble((double)
                        quota.calendarEnd(boundary));
            }
        }
        out.put(body.array(), 0, body.position());
        return Arrays.copyOf(out.array(), out.position());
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
