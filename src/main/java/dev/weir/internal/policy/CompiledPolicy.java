package dev.weir.internal.policy;

import static java.util.Objects.requireNonNull;

import dev.weir.Key;
import dev.weir.Policy;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.key.KeyTerm;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A policy as an engine runs it, with everything worked out that need not be for each call. */
public final class CompiledPolicy {
    private static final int LONGEST_PLAN_NAME = 256;

    public final PolicyDefinition definition;
    public final String id;
    public final boolean shadow;
    public final boolean off;
    public final long cost;
    /** Zero if the policy starts no bans. */
    public final long banMicros;
    /** Whether a charge must stay open until its outcome is known, so that it cannot start a ban. */
    public final boolean provisional;

    public final PolicyMetrics metrics;
    /** The store's own place for this policy. */
    public final Backend.Ledger ledger;

    /** The kind of a plain text key, if a short one is counted just as it is given. */
    public final @Nullable String verbatimKind;

    public final Backend backend;
    public final CompiledRate[] rates;
    /** The policy's one quota, if a grant by it needs no other bookkeeping. */
    public final @Nullable CompiledRate soleQuota;

    private final Map<String, CompiledRate[]> plans = new HashMap<>();
    private final KeyTerm firstTerm;

    public CompiledPolicy(PolicyDefinition definition, PolicyMetrics metrics, Backend backend) {
        this.definition = definition;
        this.id = definition.id();
        this.shadow = definition.mode() == Policy.Mode.SHADOW;
        this.off = definition.mode() == Policy.Mode.OFF;
        this.cost = definition.cost();
        this.banMicros = shadow ? 0 : Durations.micros(definition.ban());
        this.provisional = banMicros > 0 && !definition.refundOn().isEmpty();
        this.metrics = metrics;
        this.firstTerm = definition.key().first();
        this.backend = backend;
        this.ledger = backend.ledger(id, firstTerm.kind());
        this.verbatimKind = firstTerm.isVerbatim() ? firstTerm.kind() : null;
        this.rates = definition.compile(definition.rates());
        this.soleQuota = rates.length == 1 && !shadow && !off && !provisional ? rates[0] : null;
        definition.plans().forEach((plan, written) -> plans.put(plan, definition.compile(written)));
    }

    public String name() {
        return definition.name();
    }

    public PermitRequest permitRequest(CallerId caller, @Nullable String plan, long permits) {
        boolean named = plan != null && !plans.isEmpty() && plan.length() <= LONGEST_PLAN_NAME;
        CompiledRate[] chosen = named ? plans.getOrDefault(Text.canonical(requireNonNull(plan)), rates) : rates;
        return new PermitRequest(this, caller, chosen, permits, banMicros > 0);
    }

    public PermitRequest permitRequest(Key key, long permits) {
        return permitRequest(definition.key().identify(key), key.plan().orElse(null), permits);
    }

    /** The plan whose rates a claim of this policy carries; empty for the policy's own. */
    @SuppressWarnings("ReferenceEquality") // Each plan has one array.
    public String planOf(PermitRequest permitRequest) {
        return plans.entrySet().stream()
                .filter(plan -> plan.getValue() == permitRequest.rates)
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse("");
    }

    /** The caller that a plain text key stands for. */
    public CallerId identify(String value) {
        return definition.key().identify(firstTerm, requireNonNull(value));
    }

    /** Between them they name all the state that a caller can have under this policy. */
    public List<CompiledRate> ratesOfAllPlans() {
        return Stream.concat(Stream.<CompiledRate[]>of(rates), plans.values().stream())
                .flatMap(Stream::of)
                .toList();
    }

    /** The setting, except that a shadow policy never refuses. */
    public Policy.OnStoreFailure onStoreFailure() {
        Policy.OnStoreFailure chosen = definition.onStoreFailure();
        return shadow && chosen == Policy.OnStoreFailure.DENY ? Policy.OnStoreFailure.LOCAL : chosen;
    }
}
