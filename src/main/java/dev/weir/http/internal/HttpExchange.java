package dev.weir.http.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.caller.KeyResolver;
import dev.weir.caller.internal.Call;
import dev.weir.caller.internal.Miss;
import dev.weir.caller.internal.Params;
import dev.weir.caller.internal.Request;
import dev.weir.caller.internal.RequestTarget;
import dev.weir.caller.internal.Resolved;
import dev.weir.caller.internal.Rule;
import dev.weir.config.internal.Stage;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.Slot;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.Text;
import dev.weir.runtime.internal.ActiveSettings;
import dev.weir.runtime.internal.Exchange;
import dev.weir.runtime.internal.Weir;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What Weir knows of one request, through all its stages and dispatches. It lives in a request attribute. A subclass
 * reads the request and writes the response.
 *
 * <p>Each step that asks the store returns a future. On a thread of the request's own it is complete when it returns,
 * and an {@link AsyncExchange} holds no thread for it.
 */
public abstract class HttpExchange implements Exchange {
    public static final String ATTRIBUTE = HttpExchange.class.getName();
    public static final String EXPOSE = "Access-Control-Expose-Headers";
    private static final String EXPOSED = "RateLimit, RateLimit-Policy, Retry-After";

    public final Weir weir;
    /** A request keeps the settings that it began with. */
    public final ActiveSettings active;

    public final Charges charges = new Charges();

    @SuppressWarnings("this-escape") // Shedding only keeps the reference.
    public final Shedding shedding = new Shedding(this);

    protected final LimitHeaders headers = new LimitHeaders();
    private final Set<String> seenPolicies = new HashSet<>();
    private final Map<KeyResolver, Resolved> resolved = Collections.synchronizedMap(new HashMap<>());
    private final List<Miss> misses = new ArrayList<>();
    /** The request as Jakarta REST's filters left it. They can sign a user in without the servlet request knowing. */
    protected Request rest = Request.NONE;

    /** What Jakarta REST has matched, once the {@code rest} stage has looked. */
    protected @Nullable RequestTarget restTarget;

    /** A task on another thread has added limits, and could not touch the response. */
    volatile boolean hasUnwrittenHeaders;

    /** Null if no policy counts this request before sign-in. */
    public @Nullable ChargesAhead ahead;

    /**
     * Set once a password has been found wrong: the name that it was tried for, or empty if that is not one known name.
     */
    volatile @Nullable String failedName;

    private volatile boolean reachedRest;
    private @Nullable Ending ending;

    protected HttpExchange(Weir weir) {
        this.weir = weir;
        this.active = weir.settings.active();
    }

    /** Sets the headers of the limits that have admitted the request so far. */
    public abstract void writeHeaders();

    /** Sets a rejection's headers, sends the error page if that is the reply, and leaves a body to the caller. */
    public abstract Reply beginRejection(Rejection rejection) throws IOException;

    protected abstract @Nullable String responseHeader(String name);

    /** How many segments at the start of the request's URI name the application. */
    public abstract int contextSegments();

    /** A way to read the parameters that holds nothing of the container's. */
    protected abstract Params copyOfParams();

    /** The rules of a stage that this request meets and has not met before. */
    public final List<Rule> rulesFor(Stage stage, String method, List<List<String>> readings, List<String> policyIds) {
        if (stage == Stage.REST) {
            restTarget = new RequestTarget(method.toUpperCase(Locale.ROOT), readings, null);
        }
        return active.rulesFor(stage, method, readings, policyIds, seenPolicies);
    }

    /** The rules that the request would meet at a later stage, which still has its say. */
    public final List<Rule> rulesAhead(Stage later, String method, List<List<String>> readings) {
        return active.rulesFor(later, method, readings, List.of(), new HashSet<>());
    }

    /** Weir's own routes are left out of wide paths, but a password can be guessed there as well as anywhere. */
    protected final List<Rule> rulesBeforeSignIn(String method, List<List<String>> readings, boolean isOwnRoute) {
        return rulesAhead(Stage.FILTER, method, readings).stream()
                .filter(active::countsBeforeSignIn)
                .filter(rule -> !isOwnRoute
                        || (rule.policy.expectsRefunds
                                && rule.policy.definition.key().reads(KeySource.BASIC)))
                .toList();
    }

    /** A browser sends no credentials with a preflight, so a request that has some is none. */
    public final boolean isPreflight(String method) {
        return method.equals("OPTIONS")
                && !headerLines("Origin").isEmpty()
                && !headerLines("Access-Control-Request-Method").isEmpty()
                && headerLines("Authorization").isEmpty();
    }

    /** Asks the engine. */
    protected CompletableFuture<CallResult> decide(PermitRequest[] permitRequests, boolean mayWait) {
        return completedFuture(mayWait ? weir.engine.admit(permitRequests) : weir.engine.decide(permitRequests));
    }

    /** Runs a step that reads the keys of these rules, and so may run the application's resolvers. */
    protected <T> CompletableFuture<T> reading(List<Rule> rules, Supplier<T> step) {
        return offloadIf(false, step);
    }

    /** Runs a step, and on a thread that may block if it {@code mayBlock}. */
    protected <T> CompletableFuture<T> offloadIf(boolean mayBlock, Supplier<T> step) {
        return Futures.attempt(() -> completedFuture(step.get()));
    }

    protected CompletableFuture<?> delay(Duration time) {
        Futures.await(new CompletableFuture<>(), time);
        return completedFuture(true);
    }

    @Override
    public final Runnable waitForPermits() {
        return shedding.pause();
    }

    /** Has the request go on only once every node can see a settlement, where it has a thread to wait on. */
    protected void await(CompletableFuture<?> settlement) {
        weir.engine.settlements.await(settlement);
    }

    /** Decides for one stage, all or nothing. */
    public final CompletableFuture<CallResult> admit(List<Rule> rules, String method) {
        if (rules.isEmpty()) {
            return completedFuture(CallResult.UNLIMITED);
        }
        CompletableFuture<CallResult> decided = Futures.attempt(() ->
                reading(rules, () -> ask(rules, isPreflight(method))).thenCompose(asked -> admit(asked, true)));
        ChargesAhead charged = ahead;
        return charged == null
                ? decided
                : decided.whenComplete((result, failure) -> charged.stageDecided(failure == null && result.allowed()));
    }

    private List<PermitRequest> ask(List<Rule> rules, boolean preflight) {
        Call call = new Call(this, null, active.addresses);
        List<PermitRequest> permitRequests = new ArrayList<>(rules.size());
        for (Rule rule : rules) {
            call.noteMisses(rule.policy.name(), misses);
            PermitRequest asked = rule.permitRequest(call, () -> rule.costOf(call), preflight);
            asked = ahead == null ? asked : ahead.rest(rule, asked);
            if (asked != null) {
                permitRequests.add(asked);
            }
        }
        return permitRequests;
    }

    final CompletableFuture<CallResult> admit(List<PermitRequest> permitRequests, boolean mayWait) {
        return permitRequests.isEmpty()
                ? completedFuture(CallResult.UNLIMITED)
                : decide(permitRequests.toArray(PermitRequest[]::new), mayWait).thenApply(this::record);
    }

    /** Has an admitted call shown in the headers, and settled with the response. */
    private CallResult record(CallResult result) {
        if (result.allowed()) {
            charges.addPrepaid(result);
            if (result.needsSettling() && !charges.addUnsettled(result)) {
                // The client has left while the store answered, so nothing else would free the slot.
                await(weir.engine.settlements.release(result));
            }
            admitted(result);
        }
        return result;
    }

    /** Takes back what {@link #admit} charged, unless the request has had a guess at a password for it. */
    public final void undo(CallResult result) {
        if (failedName != null) {
            return;
        }
        Stream.of(result.policyResults).forEach(charge -> charges.takePrepaid(charge.permitRequest));
        await(weir.engine.settlements.refund(result));
    }

    /** Warns of each policy that looked for a user or an attribute which the request has gained since. */
    public final void warnOfLateKeys(String cure) {
        for (Miss miss : misses) {
            if (miss.isPresentIn().test(this)) {
                weir.engine
                        .warnings()
                        .add(
                                miss.policy() + " too early",
                                () -> "policy " + Text.quote(miss.policy()) + " is applied before a filter supplies "
                                        + miss.what() + ", so it takes each caller for an unknown one. " + cure);
            }
        }
    }

    /** What the policies so far have looked for in vain. The list can be cleared. */
    public final List<Miss> misses() {
        return misses;
    }

    public final void enterRest(Request asRestSeesIt) {
        reachedRest = true;
        rest = asRestSeesIt;
        warnOfLateKeys("Set its stage=rest.");
        misses.clear();
    }

    /** Jakarta REST answers, which a filter of its own may have had it do before {@link #enterRest}. */
    public final void leaveRest() {
        reachedRest = true;
        if (hasUnwrittenHeaders) {
            writeHeaders();
        }
    }

    public final boolean hasLimitHeaders() {
        return !headers.isEmpty();
    }

    public final boolean reachedRest() {
        return reachedRest;
    }

    /** A rejection's status and body, where the application has no {@code RefusalWriter} to write them. */
    protected final Reply replyTo(Rejection rejection, boolean errorPage, BiConsumer<String, String> setHeader) {
        return weir.service(Rendering.class, Rendering::new).reply(this, rejection, errorPage, setHeader);
    }

    /**
     * What to add to {@link #EXPOSE}. It allows no origin, and lets a script whose origin is allowed read the limits.
     */
    public final Optional<String> namesToExpose(Collection<?> exposedAlready) {
        return headerLines("Origin").isEmpty()
                        || exposedAlready.stream()
                                .anyMatch(names -> names.toString().startsWith(EXPOSED))
                ? Optional.empty()
                : Optional.of(EXPOSED
                        + (active.settings.http().legacyHeaders()
                                ? ", X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset"
                                : ""));
    }

    /** Settles the calls that were added after the first few. */
    public final CompletableFuture<?> settle(int after, int status) {
        return ending().settle(charges.takeUnsettled(after), counted(status), true);
    }

    /** Settles what can be settled while the response's last byte is still to be sent. */
    public final CompletableFuture<?> settleAhead(int status) {
        return ending().settle(charges.unsettled(), counted(status), false);
    }

    /** Takes a true cost that the application has put into an attribute, also after the response has ended. */
    public final CompletableFuture<?> noteCost(String attribute, @Nullable Object cost) {
        return ending().noteCost(attribute, cost);
    }

    private int counted(int status) {
        return failedName == null ? status : 401;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A release never fails.
    public final void releaseSlots() {
        charges.unsettled().forEach(weir.engine.settlements::release);
    }

    private synchronized Ending ending() {
        ending = ending == null ? new Ending(this) : ending;
        return ending;
    }

    @Override
    public final Map<KeyResolver, Resolved> resolved() {
        return resolved;
    }

    @Override
    public final List<Slot> slots() {
        return charges.unsettled().stream().flatMap(CallResult::slots).toList();
    }

    @Override
    public final void admitted(CallResult result) {
        if (result.policyResults.length > 0) {
            headers.add(result);
            writeHeaders();
        }
    }

    @Override
    public final @Nullable PolicyResult takePrepaid(PermitRequest permitRequest) {
        return charges.takePrepaid(permitRequest);
    }

    @Override
    public final boolean settleWithResponse(CallResult result) {
        return charges.addUnsettled(result);
    }

    @Override
    public Request carried() {
        // Only a limited method reads it there.
        return active.hasAnnotations ? carried(false) : Request.NONE;
    }

    /** See {@link CarriedExchange} for {@code answers}. */
    public final Request carried(boolean answers) {
        try {
            return new CarriedExchange(this, answers);
        } catch (RuntimeException e) {
            // The task must still start. Its limited calls will warn that they have no caller.
            LOG.log(Level.DEBUG, "The request could not be copied for another thread", e);
            return Request.NONE;
        }
    }
}
