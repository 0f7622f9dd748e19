package dev.weir.internal.store;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.Algorithm;
import dev.weir.Policy;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.internal.account.Account;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.Change;
import dev.weir.internal.account.OwnCharges;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.RateResult;
import dev.weir.internal.account.Receipt;
import dev.weir.internal.account.Settlement;
import dev.weir.internal.account.Settler;
import dev.weir.internal.account.UnsentUsage;
import dev.weir.internal.support.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Decides while a remote store does not, as each policy's {@code on-store-failure} says, and afterwards tells the store
 * what it admitted.
 *
 * <p>The node keeps the store's latest answer for each caller, so an outage does not begin with fresh budgets. What it
 * then charges by itself is <em>unsent</em>, and goes to the store once that answers again: just ahead of the caller's
 * next call, or else from the background. Nothing is ever added twice. So a call whose reply was lost does not count as
 * unsent, and usage is sent a second time only if the store has surely not received it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failure to send ends in restore, or is given up on purpose.
final class Fallback {
    /** Bounds what a live call finds ahead of it in the queue. */
    private static final int MOST_SENT_AT_ONCE = 256;

    private final LocalAccounts local;
    private final StoreHealth health;
    private final Slots slots;
    private final LateRefunds lateRefunds;

    /** There may be unsent usage while these two differ. */
    private final AtomicLong unsentVersion = new AtomicLong();

    private volatile long sentVersion;

    Fallback(LocalAccounts local, Slots slots, LateRefunds lateRefunds) {
        this.lateRefunds = lateRefunds;
        this.slots = slots;
        this.local = local;
        this.health = local.health();
    }

    void learn(PolicyResult answer) {
        if (answer.permitRequest.policy.onStoreFailure() != Policy.OnStoreFailure.DENY) {
            if (answer.banMicros > 0 || answer.hasUsage()) {
                local.addWithoutWaiting(answer.permitRequest);
            }
            local.withAccount(answer.permitRequest, (account, now) -> OwnCharges.learn(account, answer, now));
        }
    }

    CallResult decide(PermitRequest[] permitRequests, boolean spend, long holder, StoreFailure failure) {
        health.lastDegradedBy = failure;
        List<PermitRequest> limited = new ArrayList<>();
        List<PermitRequest> passed = new ArrayList<>();
        for (PermitRequest permitRequest : permitRequests) {
            Policy.OnStoreFailure choice = permitRequest.policy.onStoreFailure();
            if (choice == Policy.OnStoreFailure.DENY) {
                health.degraded.add(spend ? 1 : 0);
                throw unavailable(failure);
            }
            (choice == Policy.OnStoreFailure.ALLOW ? passed : limited).add(permitRequest);
        }
        PermitRequest[] counted = limited.toArray(PermitRequest[]::new);
        CallResult found = Slots.areAskedBy(counted)
                ? slots.decide(counted, spend, holder, (some, spendSome) -> count(some, spendSome, failure))
                : count(counted, spend, failure);
        List<PolicyResult> results = new ArrayList<>(List.of(found.policyResults));
        passed.forEach(permitRequest ->
                results.add(slots.take(pass(permitRequest, spend && found.allowed(), failure), holder)));
        unsentVersion.incrementAndGet();
        return CallResult.of(results.toArray(PolicyResult[]::new), true);
    }

    private CallResult count(PermitRequest[] permitRequests, boolean spend, StoreFailure failure) {
        return local.withAccounts(permitRequests, spend, (accounts, now) -> {
            Map<PermitRequest, BooleanSupplier> handOvers = new HashMap<>();
            Settler settler = (charge, settlement) ->
                    settleOwn(charge, settlement, failure, requireNonNull(handOvers.get(charge.permitRequest)), now);
            PolicyResult[] before = Account.decide(accounts, permitRequests, false, now, local);
            PolicyResult[] after = Account.decide(accounts, permitRequests, spend, now, settler);
            for (int i = 0; spend && i < accounts.length; i++) {
                OwnCharges own = OwnCharges.of(accounts[i]);
                own.note(before[i], after[i], !failure.mayHaveRun, now);
                handOvers.put(permitRequests[i], own.watchHandOver());
            }
            return CallResult.of(after, false);
        });
    }

    /** An overrun is known to this node alone, even where the estimate's reply was lost. */
    private CompletableFuture<?> settleOwn(
            PolicyResult charge,
            Settlement settlement,
            StoreFailure failure,
            BooleanSupplier isHandedOver,
            long chargedMicros) {
        boolean wasUnsent = settleHere(
                charge,
                settlement,
                () -> settlement.overrun() > 0 || !(failure.mayHaveRun || isHandedOver.getAsBoolean()));
        boolean isInStore = !wasUnsent
                && !failure.mayHaveRun
                && charge.permitRequest.policy.definition.algorithm() != Algorithm.REDISSON;
        return isInStore && settlement.givenBack() > 0
                ? lateRefunds.giveBack(charge, settlement.givenBack(), chargedMicros)
                : completedFuture(true);
    }

    /**
     * {@code changesUnsent} is asked under the account's lock, so that no hand-over comes between. Returns its answer.
     */
    private boolean settleHere(PolicyResult charge, Settlement settlement, BooleanSupplier changesUnsent) {
        PermitRequest asked = charge.permitRequest;
        boolean changed = local.withAccounts(new PermitRequest[] {asked}, settlement.overrun() > 0, (accounts, now) -> {
            boolean unsent = changesUnsent.getAsBoolean();
            PolicyResult before = accounts[0].look(asked, now);
            accounts[0].settle(charge, settlement, now);
            OwnCharges.of(accounts[0]).note(before, accounts[0].look(asked, now), unsent, now);
            return unsent;
        });
        unsentVersion.incrementAndGet();
        return changed;
    }

    /**
     * Keeps a settlement that the store did not confirm, so that an outage makes no overrun free and costs no refund.
     */
    void keep(Change.Settle settle, StoreFailure failure) {
        Settlement settlement = settle.settlement();
        settleHere(settle.charge(), settlement, () -> settlement.overrun() > 0 && !failure.mayHaveRun);
        if (!failure.mayHaveRun && (settlement.givenBack() > 0 || settlement.closes())) {
            lateRefunds.keep(
                    new Change.Settle(settle.charge(), new Settlement(settlement.givenBack(), 0, settlement.closes())));
        }
    }

    /** Lets a request pass whatever its limit. What fits the limit is charged all the same, and can be refunded. */
    private PolicyResult pass(PermitRequest asked, boolean spend, StoreFailure failure) {
        PolicyResult counted = count(new PermitRequest[] {asked.withoutBan()}, spend, failure).policyResults[0];
        RateResult[] none = {};
        return spend
                ? PolicyResult.charged(asked, none, Receipt.NONE, (charge, settlement) -> counted.settleAs(settlement))
                : PolicyResult.uncharged(asked, none, 0, false);
    }

    /** Call it just before these requests go to the store, which answers in order. */
    void sendUnsentOf(PermitRequest[] permitRequests, RemoteStore remote) {
        if (unsentVersion.get() != sentVersion) {
            Stream.of(permitRequests).filter(remote::isUpFor).forEach(caller -> send(caller, remote));
        }
    }

    /** Sends all that is unsent to the servers that are up, and waits for that. */
    void sendAllUnsent(RemoteStore remote, Duration patience) {
        long version = unsentVersion.get();
        if (version == sentVersion) {
            return;
        }
        List<PermitRequest> callers = local.accounts()
                .map(OwnCharges::unsentCallerOf)
                .filter(Objects::nonNull)
                .toList();
        for (int from = 0; from < callers.size(); from += MOST_SENT_AT_ONCE) {
            CompletableFuture<?>[] sent =
                    callers.subList(from, Math.min(callers.size(), from + MOST_SENT_AT_ONCE)).stream()
                            .filter(remote::isUpFor)
                            .map(caller -> send(caller, remote))
                            .toArray(CompletableFuture<?>[]::new);
            if (!Futures.await(CompletableFuture.allOf(sent), patience)) {
                return;
            }
        }
        if (callers.isEmpty()) {
            sentVersion = version;
        }
    }

    private CompletableFuture<?> send(PermitRequest caller, RemoteStore remote) {
        UnsentUsage usage = local.withAccounts(
                        new PermitRequest[] {caller},
                        false,
                        (accounts, now) -> Optional.ofNullable(OwnCharges.take(accounts[0], now)))
                .orElse(null);
        return usage == null
                ? completedFuture(true)
                : remote.apply(usage).whenComplete((done, failure) -> {
                    if (failure != null && !StoreFailure.of(failure).mayHaveRun) {
                        local.withAccount(
                                caller, (account, now) -> OwnCharges.of(account).restore(usage));
                        unsentVersion.incrementAndGet();
                    }
                });
    }

    static RateLimiterUnavailableException unavailable(Throwable cause) {
        return new RateLimiterUnavailableException("The rate limiter's store does not answer.", cause);
    }
}
