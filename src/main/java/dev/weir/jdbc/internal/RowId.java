package dev.weir.jdbc.internal;

import dev.weir.internal.key.CallerId;
import java.util.HexFormat;

/**
 * A row's primary key: the digest of a name, or that of a group and that of a name in it. So a key is short and of one
 * length whatever a caller is called, no collation can take two callers for one, and a group is one range of the index.
 * The order is that of the bytes, which is the order in which every transaction locks its rows.
 */
record RowId(String hex) implements Comparable<RowId> {
    private static final int DIGITS = 32;

    static RowId of(String namespace, String name) {
        return new RowId(CallerId.digest(namespace + " " + name));
    }

    static RowId of(byte[] bytes) {
        return new RowId(HexFormat.of().formatHex(bytes));
    }

    RowId member(String name) {
        return new RowId(hex + CallerId.digest(name));
    }

    RowId beforeMembers() {
        return new RowId(hex + "0".repeat(DIGITS));
    }

    RowId afterMembers() {
        return new RowId(hex + "f".repeat(DIGITS));
    }

    byte[] bytes() {
        return HexFormat.of().parseHex(hex);
    }

    @Override
    public int compareTo(RowId other) {
        return hex.compareTo(other.hex);
    }
}
