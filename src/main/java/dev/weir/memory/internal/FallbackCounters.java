package dev.weir.memory.internal;

import dev.weir.internal.store.Backend;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.store.LocalCounters;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import dev.weir.internal.store.Settlement;
import dev.weir.internal.store.Settler;
import dev.weir.internal.store.UnsentUsage;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An in-memory store that stands in for a remote one: it learns that one's answers, and keeps what it owes it. */
public final class FallbackCounters implements LocalCounters {
    private final MemoryBackend memory;

    public FallbackCounters(MemoryBackend memory) {
        this.memory = memory;
    }

    @Override
    public Backend backend() {
        return memory;
    }

    @Override
    public void learn(PolicyResult answer) {
        if (answer.banMicros > 0 || answer.hasUsage()) {
            memory.addWithoutWaiting(answer.permitRequest);
        }
        memory.withAccount(answer.permitRequest, (account, now) -> account.learn(answer, now));
    }

    @Override
    public CallResult decide(PermitRequest[] permitRequests, boolean spend, boolean unsent, Settler settler) {
        return memory.decide(permitRequests, spend, unsent, settler);
    }

    @Override
    public void settle(PolicyResult charge, Settlement settlement, boolean unsent) {
        memory.settle(charge, settlement, unsent);
    }

    @Override
    public Stream<PermitRequest> callersWithUnsent() {
        return memory.accounts().map(Account::unsentCaller).filter(Objects::nonNull);
    }

    @Override
    public @Nullable UnsentUsage takeUnsent(PermitRequest caller) {
        return memory.withAccounts(
                        new PermitRequest[] {caller},
                        false,
                        (accounts, now) -> Optional.ofNullable(accounts[0].takeUnsent(now)))
                .orElse(null);
    }

    @Override
    public void restore(UnsentUsage usage) {
        memory.withAccount(usage.caller(), (account, now) -> account.restoreUnsent(usage));
    }
}
