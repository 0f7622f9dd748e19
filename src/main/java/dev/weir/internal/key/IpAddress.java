package dev.weir.internal.key;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An address as 128 bits, with IPv4 in its mapped form. Parsed here because on Java 17 {@code InetAddress} asks DNS
 * about text that is no address.
 */
public record IpAddress(long high, long low) {
    public static final int DEFAULT_IPV6_PREFIX = 64;

    private static final long IPV4_MAPPED = 0xffffL << 32;
    /** A gateway shows each IPv4 client under this prefix, so cutting to it would make them all one caller. */
    private static final long NAT64 = 0x0064_ff9bL << 32;

    private static final int LONGEST = 100;
    private static final Pattern BRACKETED = Pattern.compile("\\[([^\\]]*)\\](?::[\\w.-]+)?");

    /** Reads an address, dropping any brackets, port and zone; null if the text is none. */
    public static @Nullable IpAddress parse(String text) {
        if (text.isEmpty() || text.length() > LONGEST) {
            return null;
        }
        if (text.charAt(0) == '[') {
            Matcher inside = BRACKETED.matcher(text);
            return inside.matches() ? parse(inside.group(1)) : null;
        }
        int colon = text.indexOf(':');
        if (colon == text.lastIndexOf(':')) {
            long bits = parseIpv4(text, 0, colon < 0 ? text.length() : colon);
            return bits < 0 ? null : new IpAddress(0, IPV4_MAPPED | bits);
        }
        int zone = text.indexOf('%');
        return parseIpv6(text, zone < 0 ? text.length() : zone);
    }

    private static long parseIpv4(String text, int from, int to) {
        long bits = 0;
        int at = from;
        for (int part = 0; part < 4; part++) {
            int start = at;
            int value = 0;
            while (at < to && at - start < 3 && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
                value = value * 10 + (text.charAt(at++) - '0');
            }
            boolean ended = part == 3 ? at == to : at < to && text.charAt(at) == '.';
            if (at == start || value > 255 || !ended) {
                return -1;
            }
            at++;
            bits = bits << 8 | value;
        }
        return bits;
    }

    private static @Nullable IpAddress parseIpv6(String text, int end) {
        ByteBuffer bytes = ByteBuffer.allocate(16);
        int gap = text.indexOf("::");
        if (gap < 0 || gap >= end) {
            if (!readGroups(text, 0, end, bytes) || bytes.hasRemaining()) {
                return null;
            }
        } else {
            ByteBuffer tail = ByteBuffer.allocate(16);
            if (text.lastIndexOf('.', gap) >= 0
                    || !readGroups(text, 0, gap, bytes)
                    || !readGroups(text, gap + 2, end, tail)
                    || bytes.position() + tail.position() > 14) {
                return null;
            }
            bytes.position(16 - tail.position()).put(tail.flip());
        }
        return new IpAddress(bytes.getLong(0), bytes.getLong(8));
    }

    private static boolean readGroups(String text, int from, int to, ByteBuffer out) {
        int at = from;
        while (at < to) {
            int start = at;
            while (at < to && HexFormat.isHexDigit(text.charAt(at))) {
                at++;
            }
            if (at < to && text.charAt(at) == '.') {
                long bits = parseIpv4(text, start, to);
                if (bits < 0 || out.remaining() < 4) {
                    return false;
                }
                out.putInt((int) bits);
                return true;
            }
            boolean ended = at == to || (text.charAt(at) == ':' && at + 1 < to);
            if (at == start || at - start > 4 || !ended || !out.hasRemaining()) {
                return false;
            }
            out.putShort((short) HexFormat.fromHexDigits(text, start, at++));
        }
        return true;
    }

    public boolean isIpv4() {
        return high == 0 && (low >>> 32) == 0xffff;
    }

    /** This address with all but its first bits cleared. */
    public IpAddress prefix(int bits) {
        return new IpAddress(high & mask(bits), low & mask(bits - 64));
    }

    private static long mask(int bits) {
        return bits <= 0 ? 0 : -1L << (64 - Math.min(bits, 64));
    }

    /** The text that is counted: an IPv4 address whole, an IPv6 address cut to its prefix. */
    public String asKey(int ipv6Prefix) {
        if (high == NAT64 && low >>> 32 == 0) {
            return new IpAddress(0, IPV4_MAPPED | low).toString();
        }
        return isIpv4() || ipv6Prefix == 128 ? toString() : prefix(ipv6Prefix) + "/" + ipv6Prefix;
    }

    /** The form of RFC 5952: lower case, with the longest run of zero groups left out. */
    @Override
    public String toString() {
        if (isIpv4()) {
            return (low >> 24 & 255) + "." + (low >> 16 & 255) + "." + (low >> 8 & 255) + "." + (low & 255);
        }
        int gapEnd = 0;
        int gapLength = 0;
        for (int i = 0, run = 0; i < 8; i++) {
            run = group(i) == 0 ? run + 1 : 0;
            if (run > gapLength) {
                gapLength = run;
                gapEnd = i + 1;
            }
        }
        return gapLength < 2 ? groups(0, 8) : groups(0, gapEnd - gapLength) + "::" + groups(gapEnd, 8);
    }

    private String groups(int from, int to) {
        StringJoiner out = new StringJoiner(":");
        for (int i = from; i < to; i++) {
            out.add(Integer.toHexString(group(i)));
        }
        return out.toString();
    }

    private int group(int index) {
        return (int) ((index < 4 ? high : low) >>> (48 - 16 * (index % 4))) & 0xffff;
    }
}
