package dev.weir.internal.account;

/**
 * How a charge ends.
 *
 * @param givenBack how many of its permits return
 * @param overrun how many more are charged, whether or not they fit
 * @param closes whether the charge was still open
 */
public record Settlement(long givenBack, long overrun, boolean closes) {
    boolean changesNothing() {
        return givenBack == 0 && overrun == 0 && !closes;
    }

    /**
     * The receipt for the part that is given back. A token bucket returns a charge's first tokens first, so the part
     * that is kept covers that many of those that time has returned.
     */
    public Receipt receiptFor(PolicyResult charge, RateResult rate) {
        Receipt whole = rate.receipt();
        return new Receipt(whole.generation(), whole.mark(), whole.drained() + charge.permitRequest.cost - givenBack);
    }
}
