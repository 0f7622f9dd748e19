package dev.weir.internal.account;

import java.util.Map;

/** An operation on one account, other than a decision. */
public sealed interface Change
        permits UnsentUsage, Change.Settle, Change.Ban, Change.Reset, Change.Release, Change.Renew {
    /** Names the policy, the caller and its counters. */
    PermitRequest caller();

    /** Ends a charge. */
    record Settle(PolicyResult charge, Settlement settlement) implements Change {
        @Override
        public PermitRequest caller() {
            return charge.permitRequest;
        }
    }

    /** Bans a caller from now on, for so long; zero lifts a ban. */
    record Ban(PermitRequest caller, long micros) implements Change {}

    /** Forgets a caller's usage and ban, and leaves its slots alone. */
    record Reset(PermitRequest caller) implements Change {}

    record Release(PermitRequest caller, long holder) implements Change {}

    /** Gives each of a caller's holders a lease of so many microseconds from now, whether or not it had one. */
    record Renew(PermitRequest caller, Map<Long, Long> leases) implements Change {}
}
