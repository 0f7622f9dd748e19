package dev.weir.memory.internal;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A sliding window's entries, each a time and a count, oldest first. Immutable.
 *
 * <p>A busy caller has a hundred entries, so they are packed: each is its distance from the one before and its count,
 * seven bits to a byte, which takes about four bytes where two longs take sixteen. The newest entry is kept unpacked,
 * because a large limit changes it on every call.
 */
final class ChargeLog {
    static final ChargeLog EMPTY = new ChargeLog(new byte[0], 0, 0, 0, 0, 0);

    private static final int LONGEST_ENTRY_BYTES = 20;
    private static final int FIELD_BYTES = 56;

    private final byte[] packed;
    private final int start;

    /** The time that the first packed entry counts from, and the time of the last one. */
    private final long baseTime;

    private final long lastPackedTime;
    final long newestTime;
    private final long newestCount;

    private ChargeLog(byte[] packed, int start, long baseTime, long lastPackedTime, long newestTime, long newestCount) {
        this.packed = packed;
        this.start = start;
        this.baseTime = baseTime;
        this.lastPackedTime = lastPackedTime;
        this.newestTime = newestTime;
        this.newestCount = newestCount;
    }

    boolean isEmpty() {
        return newestCount == 0;
    }

    int bytes() {
        return isEmpty() ? 0 : FIELD_BYTES + packed.length;
    }

    long oldestTime() {
        return start == packed.length ? newestTime : baseTime + numberAt(start);
    }

    long oldestCount() {
        return start == packed.length ? newestCount : numberAt(after(start));
    }

    ChargeLog withoutOldest() {
        return start == packed.length
                ? EMPTY
                : new ChargeLog(packed, after(after(start)), oldestTime(), lastPackedTime, newestTime, newestCount);
    }

    /** Adds an entry that is no older than the newest. */
    ChargeLog append(long time, long count) {
        if (isEmpty()) {
            return new ChargeLog(packed, start, time, time, time, count);
        }
        ByteBuffer entry = ByteBuffer.allocate(LONGEST_ENTRY_BYTES);
        put(entry, newestTime - lastPackedTime);
        put(entry, newestCount);
        byte[] longer = Arrays.copyOfRange(packed, start, packed.length + entry.position());
        entry.get(0, longer, packed.length - start, entry.position());
        return new ChargeLog(longer, 0, baseTime, newestTime, time, count);
    }

    /** Adds to the newest entry, and moves it to a later time. */
    ChargeLog joinNewest(long time, long count) {
        return new ChargeLog(packed, start, baseTime, lastPackedTime, time, newestCount + count);
    }

    /** The low bits come first, and every byte but the last has its top bit set. */
    private static void put(ByteBuffer out, long number) {
        long rest = number;
        for (; rest >= 0x80; rest >>>= 7) {
            out.put((byte) (rest | 0x80));
        }
        out.put((byte) rest);
    }

    private long numberAt(int at) {
        return packed[at] >= 0 ? packed[at] : (packed[at] & 0x7f) | (numberAt(at + 1) << 7);
    }

    private int after(int at) {
        return packed[at] >= 0 ? at + 1 : after(at + 1);
    }
}
