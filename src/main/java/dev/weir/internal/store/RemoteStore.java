package dev.weir.internal.store;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.policy.PolicyDefinition;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Counters on other machines, which {@link RemoteBackend} makes a {@link Backend} of. No method blocks. A future fails
 * with a {@link StoreFailure}, and at once while the {@link Breaker} is open for its server.
 */
public interface RemoteStore {
    /** A call's requests in the groups that can be decided in one atomic step, in the order to decide them. */
    List<PermitRequest[]> turns(PermitRequest[] permitRequests);

    /** Slots are taken under {@code holder}. */
    CompletableFuture<PolicyResult[]> decide(PermitRequest[] turn, boolean spend, long holder);

    CompletableFuture<?> settle(PolicyResult charge, Settlement settlement);

    CompletableFuture<?> release(PermitRequest taker, long holder);

    /** Gives each of a caller's holders a lease of so many microseconds from now, whether or not it had one. */
    CompletableFuture<?> renew(PermitRequest taker, Map<Long, Long> leases);

    /** Adds usage whether or not it fits. */
    CompletableFuture<?> add(UnsentUsage usage);

    /** Whether the server of this request's caller is up, as far as is known. */
    boolean isUpFor(PermitRequest permitRequest);

    CompletableFuture<?> reset(CompiledPolicy policy, CallerId caller);

    CompletableFuture<?> ban(CompiledPolicy policy, CallerId caller, long micros);

    CompletableFuture<Map<String, LiveOverride>> overrides();

    CompletableFuture<?> override(String policyId, @Nullable LiveOverride override);

    /** As {@link Backend#requireSupportFor}. */
    void requireSupportFor(PolicyDefinition policy);

    CallerOverrides callerOverrides();

    UsageBook usage();

    Board board();

    /** As {@link Backend#mustNotBlock}. */
    boolean mustNotBlock();

    /** A future never completed, so the connection's state is not to be trusted. */
    void replaceConnection();

    void close();
}
