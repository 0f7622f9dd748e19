package dev.weir.internal.account;

import dev.weir.internal.support.Bounds;
import java.math.BigInteger;

/** Division of products that may not fit a long. The twin of {@code arithmetic.lua}. */
final class Arithmetic {
    private Arithmetic() {}

    /** The whole part of {@code (a * b + c) / d}, or the longest wait if that is less. */
    static long quotient(long a, long b, long c, long d) {
        long whole = fits(a, b)
                ? (a * b + c) / d
                : wide(a, b, c)
                        .divide(BigInteger.valueOf(d))
                        .min(BigInteger.valueOf(Long.MAX_VALUE))
                        .longValue();
        return Math.min(whole, Bounds.LONGEST_WAIT_MICROS);
    }

    private static boolean fits(long a, long b) {
        return Long.numberOfLeadingZeros(a) + Long.numberOfLeadingZeros(b) >= 66;
    }

    private static BigInteger wide(long a, long b, long c) {
        return BigInteger.valueOf(a).multiply(BigInteger.valueOf(b)).add(BigInteger.valueOf(c));
    }
}
