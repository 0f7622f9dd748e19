package dev.weir.internal.account;

/**
 * A sliding window's entries before its newest, each a time and a count, oldest first.
 *
 * <p>A busy caller has a hundred entries, so all but the oldest are packed: each is its distance from the one before
 * and its count, seven bits to a byte, which takes about four bytes where two longs take sixteen.
 */
final class ChargeLog {
    private static final byte[] NONE = {};
    private static final int LONGEST_ENTRY_BYTES = 16;
    private static final int FIELD_BYTES = 72;

    long oldestTime;
    long oldestCount;

    /** The sum of all its counts. */
    long total;

    private long lastTime;
    private byte[] packed = NONE;
    private int start;
    private int end;

    ChargeLog(long time, long count) {
        this.oldestTime = time;
        this.oldestCount = count;
        this.total = count;
        this.lastTime = time;
    }

    /** It shares the packed bytes, so it is only for reading, and only until this log is appended to. */
    ChargeLog copy() {
        ChargeLog copy = new ChargeLog(oldestTime, oldestCount);
        copy.total = total;
        copy.lastTime = lastTime;
        copy.packed = packed;
        copy.start = start;
        copy.end = end;
        return copy;
    }

    int bytes() {
        return FIELD_BYTES + packed.length;
    }

    /** Tells whether an entry is left. */
    boolean dropOldest() {
        if (start == end) {
            return false;
        }
        total -= oldestCount;
        oldestTime += take();
        oldestCount = take();
        return true;
    }

    void append(long time, long count) {
        if (packed.length - end < LONGEST_ENTRY_BYTES) {
            int length = end - start;
            int wanted = length + length / 4 + LONGEST_ENTRY_BYTES;
            // A steady caller's log drops as much as it gains, and keeps its array.
            byte[] roomy =
                    packed.length >= wanted - length / 8 && packed.length <= 2 * wanted ? packed : new byte[wanted];
            System.arraycopy(packed, start, roomy, 0, length);
            packed = roomy;
            start = 0;
            end = length;
        }
        long distance = Math.max(0, time - lastTime);
        put(distance);
        put(count);
        lastTime += distance;
        total += count;
    }

    /** The low bits come first, and every byte but the last has its top bit set. */
    private void put(long number) {
        long rest = number;
        for (; rest >= 0x80; rest >>>= 7) {
            packed[end++] = (byte) (rest | 0x80);
        }
        packed[end++] = (byte) rest;
    }

    private long take() {
        long number = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = packed[start++];
            number |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return number;
            }
        }
    }
}
