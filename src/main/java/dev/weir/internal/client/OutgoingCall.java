package dev.weir.internal.client;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.RateLimitExceededException;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.key.KeyTerm;
import dev.weir.internal.path.UrlPattern;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.Warnings;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One outgoing request under the policies whose {@code urls} it matches. A client admits it, shows it the answer, and
 * ends it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A settlement never fails.
public final class OutgoingCall {
    private static final CallerId UNKNOWN = new CallerId("", "unknown");

    private final Engine engine;
    private final PermitRequest[] permitRequests;
    private volatile CompletableFuture<CallResult> decided = new CompletableFuture<>();

    private OutgoingCall(Engine engine, PermitRequest[] permitRequests) {
        this.engine = engine;
        this.permitRequests = permitRequests;
    }

    /** Null if no policy limits the request. {@code header} gives the first value of one of its headers. */
    public static @Nullable OutgoingCall of(
            Engine engine, String method, URI url, Function<String, @Nullable String> header) {
        PermitRequest[] asked = engine.policies().stream()
                .filter(policy -> !policy.off
                        && policy.definition.urls().stream().anyMatch(pattern -> pattern.matches(method, url)))
                .map(policy ->
                        PermitRequest.of(policy, callerOf(policy, url, header, engine.warnings()), null, policy.cost))
                .toArray(PermitRequest[]::new);
        return asked.length == 0 ? null : new OutgoingCall(engine, asked);
    }

    private static CallerId callerOf(
            CompiledPolicy policy, URI url, Function<String, @Nullable String> header, Warnings warnings) {
        for (List<KeyTerm> terms : policy.definition.key().alternatives()) {
            List<CallerId> parts = new ArrayList<>();
            for (KeyTerm term : terms) {
                String value = term.source() == KeySource.HEADER ? header.apply(term.name()) : UrlPattern.hostOf(url);
                if (value != null && !value.isBlank()) {
                    parts.add(term.identify(value.strip()));
                }
            }
            if (parts.size() == terms.size()) {
                return CallerId.join(parts);
            }
        }
        warnings.add(
                policy.id + " unknown",
                () -> "policy " + Text.quote(policy.name()) + " counts by " + policy.definition.key()
                        + ", and an outgoing request had none. All such requests share one budget. Set the header on the request or as the client's default.");
        return UNKNOWN;
    }

    /** Waits as the policies allow, and throws if the request may not be sent. */
    public void admit() {
        CallResult result = engine.admit(permitRequests);
        decided = completedFuture(result);
        requireAllowed(result);
    }

    /** The same without a thread. It may complete on a thread of the store's. */
    public CompletableFuture<?> admitAsync() {
        decided = engine.admitAsync(permitRequests, true);
        return decided.thenAccept(OutgoingCall::requireAllowed);
    }

    private static void requireAllowed(CallResult result) {
        if (!result.allowed()) {
            throw new RateLimitExceededException(result);
        }
    }

    /**
     * Obeys the answer, and settles its status and cost. Its caller should get the answer only after that, so that a
     * retry finds the pause.
     */
    public CompletableFuture<?> answered(PartnerAnswer answer) {
        CallResult call = decided.join();
        return CompletableFuture.allOf(
                answer.obey(engine, call),
                engine.settlements.settleStatus(call, answer.status),
                answer.settleCosts(engine, call));
    }

    /** Frees its slots, or ends its wait. Call it however the request ends, and as often as you like. */
    public CompletableFuture<?> end() {
        decided.cancel(false);
        return decided.isCompletedExceptionally()
                ? completedFuture(true)
                : engine.settlements.settle(decided.join(), CallResult.UNKNOWN_STATUS);
    }

    /** Waits for a step, unless this is an event loop. */
    public void await(CompletableFuture<?> step) {
        engine.settlements.await(step);
    }

    public boolean holdsSlot() {
        return Stream.of(permitRequests).anyMatch(PermitRequest::takesSlot);
    }
}
