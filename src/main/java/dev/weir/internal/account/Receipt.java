package dev.weir.internal.account;

/**
 * What a refund shows to a counter, so that it undoes its own charge and nobody else's.
 *
 * <p>A counter keeps no list of its charges, and a refund may come long after one: by then the window may have ended,
 * or an operator may have reset the caller, and the permits in use belong to other calls. So a counter draws a random
 * <em>generation</em> whenever it fills from empty, and ignores a receipt of any other. Within a generation, the other
 * two numbers tell the algorithm how much of the charge time has returned already.
 *
 * @param mark for a sliding window, the time of the charge; for a token bucket, the tokens charged up to it
 * @param drained for a token bucket, the tokens that time had returned before the charge
 */
public record Receipt(long generation, long mark, long drained) {
    public static final Receipt NONE = new Receipt(0, 0, 0);
}
