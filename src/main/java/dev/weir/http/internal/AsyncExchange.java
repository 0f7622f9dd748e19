package dev.weir.http.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.RateLimitExceededException;
import dev.weir.caller.internal.Call;
import dev.weir.caller.internal.LeftBehindException;
import dev.weir.caller.internal.Params;
import dev.weir.caller.internal.Request;
import dev.weir.caller.internal.RequestTarget;
import dev.weir.caller.internal.Rule;
import dev.weir.config.internal.Settings;
import dev.weir.config.internal.Stage;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.path.RawPaths;
import dev.weir.runtime.internal.ActiveSettings;
import dev.weir.runtime.internal.BodyUse;
import dev.weir.runtime.internal.Weir;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An exchange on a web stack with event loops. No step of it blocks, and its request stays readable on any thread.
 *
 * <p>An adapter reads the body if {@link #wantsBody} says so, calls {@link #arrive} before the application's sign-in
 * and {@link #reach} after it, and calls {@link #end} however the request ends.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A settlement never fails.
public abstract class AsyncExchange extends HttpExchange {
    private static final int MOST_PARAMETERS = 10_000;
    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset\\s*=\\s*\"?([^\";\\s]*)");

    /** A stream's last step may set its cost just after the response has ended, and nothing tells Weir of that. */
    private static final Duration FIRST_LOOK_FOR_COST = Duration.ofMillis(50);

    private static final Duration LAST_LOOK_FOR_COST = Duration.ofSeconds(10);

    public final String method;

    /** What follows {@code admin.path}; null for any other request. */
    public final @Nullable String adminRoute;

    private final boolean asksForUsage;
    private final Executor workers;
    private final AtomicBoolean isOver = new AtomicBoolean();
    private volatile List<List<String>> readings;
    private volatile @Nullable ByteBuffer body;
    private volatile @Nullable CompletableFuture<?> waiting;
    private volatile boolean isRefused;
    private volatile boolean isRejected;

    /** {@code path} is as it was sent, without the application's root. {@code workers} may be blocked. */
    protected AsyncExchange(Weir weir, String method, String path, Executor workers) {
        super(weir);
        this.method = method.toUpperCase(Locale.ROOT);
        this.workers = workers;
        this.readings = RawPaths.readings(path);
        Settings.Fixed fixed = weir.settings.fixed();
        this.adminRoute = fixed.withinAdmin(path);
        this.asksForUsage =
                fixed.usagePath() != null && readings.get(0).equals(PathPattern.segments(fixed.usagePath()));
    }

    /** The query as it was sent. */
    protected abstract @Nullable String query();

    protected abstract boolean isHttp1();

    /**
     * Whether the framework's login must be the first to read the body. Its policies are then decided just before the
     * password is checked.
     */
    protected boolean isReadBySignIn() {
        return false;
    }

    @Override
    public abstract @Nullable String responseHeader(String name);

    /** Whether a request can matter to Weir at all. */
    public static boolean isNeededBy(Weir weir) {
        Settings.Fixed fixed = weir.settings.fixed();
        ActiveSettings active = weir.settings.active();
        return active.hasAnnotations
                || active.overload != null
                || Stream.of(Stage.values()).anyMatch(active::hasPaths)
                || fixed.adminRole() != null
                || fixed.usagePath() != null;
    }

    public final @Nullable String header(String name) {
        List<String> lines = headerLines(name);
        return lines.isEmpty() ? null : lines.get(0);
    }

    /** Whether Weir answers this request itself. */
    public final boolean isOwnRoute() {
        return adminRoute != null || asksForUsage;
    }

    private BodyType bodyType() {
        return BodyType.of(method, header("Content-Type"), length(), header("Transfer-Encoding") != null, isHttp1());
    }

    private long length() {
        String stated = header("Content-Length");
        return stated != null && stated.matches("\\d{1,18}") ? Long.parseLong(stated) : -1;
    }

    /**
     * Whether the adapter must read the body, until it has more than {@link BodyFields#LARGEST_BODY}, and keep it for
     * the application.
     */
    public final boolean wantsBody() {
        BodyType type = active.readsBodies || adminRoute != null ? bodyType() : BodyType.NONE;
        if (type == BodyType.NONE || length() > BodyFields.LARGEST_BODY || isReadBySignIn()) {
            return false;
        }
        return type.isReadBy(Stream.of(Stage.values())
                .map(stage -> active.bodyUseOf(rulesAhead(stage, method, readings)))
                .reduce(adminRoute != null ? BodyUse.WITH_FIELDS : active.laterBodyUse, BodyUse::or));
    }

    public final void setBody(ByteBuffer bytes) {
        body = bytes;
    }

    /** The application's filters may have changed the path. */
    protected final void setPath(String path) {
        readings = RawPaths.readings(path);
    }

    /** Applies the policies that come before the application's filters. A refusal fails the future. */
    public final CompletableFuture<?> arrive() {
        if (active.countsBeforeSignIn() && !isPreflight(method)) {
            List<List<String>> onArrival = readings;
            ahead = new ChargesAhead(
                    this,
                    weir.service(EarlyAnswers.class, EarlyAnswers::new),
                    () -> rulesBeforeSignIn(method, onArrival, isOwnRoute()));
        }
        ChargesAhead charged = ahead;
        return admit(adminRoute != null ? active.rulesForAdmin(method, readings) : rulesOf(Stage.EARLY), method)
                .thenCompose(result -> charged == null || !result.allowed() || isReadBySignIn()
                        ? completedFuture(result)
                        : charged.decideOnArrival())
                .thenAccept(AsyncExchange::requireAllowed);
    }

    /** Whether the adapter must find out who has signed in, which some frameworks do only when they are asked. */
    public final boolean wantsUser() {
        return isOwnRoute()
                || weir.shedder.wantsCallers()
                || Stream.of(Stage.FILTER, Stage.REST)
                        .filter(active::hasPaths)
                        .flatMap(stage -> rulesAhead(stage, method, readings).stream())
                        .anyMatch(rule -> rule.readsUser);
    }

    /**
     * Pays for a limited method that is about to be called where it cannot wait, or too late to be refused. The method
     * then finds its charges made. A refusal fails the future.
     */
    public final CompletableFuture<?> prepay(Map<Rule, ToLongFunction<Call>> costs) {
        List<Rule> rules = costs.keySet().stream()
                .filter(rule -> !charges.hasPrepaid(rule.policy.id))
                .toList();
        Call call = new Call(this, null, active.addresses);
        return reading(
                        rules,
                        () -> rules.stream()
                                .flatMap(rule -> Stream.ofNullable(rule.permitRequest(
                                        call,
                                        () -> requireNonNull(costs.get(rule)).applyAsLong(call),
                                        false)))
                                .toList())
                .thenCompose(asked -> admit(asked, true))
                .thenAccept(AsyncExchange::requireAllowed);
    }

    /** Applies the policies of a stage after the application's sign-in. A refusal fails the future. */
    public final CompletableFuture<?> reach(Stage stage) {
        if (ahead != null) {
            ahead.reachFilter();
        }
        warnOfLateKeys(stage == Stage.REST ? "Set its stage=rest." : "Remove its stage.");
        misses().clear();
        return (isOwnRoute() ? completedFuture(true) : shedding.admit())
                .thenCompose(notShed -> admit(adminRoute != null ? List.of() : rulesOf(stage), method))
                .thenAccept(result -> {
                    requireAllowed(result);
                    PasswordCheck.noteUser(this);
                });
    }

    private List<Rule> rulesOf(Stage stage) {
        List<Rule> rules = active.hasPaths(stage) ? rulesFor(stage, method, readings, List.of()) : List.of();
        return asksForUsage ? rules.stream().filter(active::namesUsagePath).toList() : rules;
    }

    private static void requireAllowed(CallResult result) {
        if (!result.allowed()) {
            throw new RateLimitExceededException(result);
        }
    }

    @Override
    protected final CompletableFuture<CallResult> decide(PermitRequest[] permitRequests, boolean mayWait) {
        CompletableFuture<CallResult> decided = weir.engine.admitAsync(permitRequests, mayWait);
        if (mayWait) {
            waiting = decided;
            waitForPermits(decided, permitRequests);
            if (isOver.get()) {
                decided.cancel(false);
            }
        }
        return decided;
    }

    @Override
    protected final <T> CompletableFuture<T> reading(List<Rule> rules, Supplier<T> step) {
        // Parsing a large body takes too long for an event loop, too.
        return offloadIf(rules.stream().anyMatch(rule -> rule.runsResolver || body != null), step);
    }

    @Override
    protected final <T> CompletableFuture<T> offloadIf(boolean mayBlock, Supplier<T> step) {
        return mayBlock ? CompletableFuture.supplyAsync(step, workers) : super.offloadIf(false, step);
    }

    @Override
    protected final CompletableFuture<?> delay(Duration time) {
        return new CompletableFuture<Boolean>().completeOnTimeout(true, time.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** The store applies a node's operations in order, so this request's next step finds the settlement made. */
    @Override
    protected final void await(CompletableFuture<?> settlement) {}

    /** Whether the response's last byte should wait for {@link #settleAhead}. */
    public final boolean endsWithResponse() {
        return charges.unsettledCount() > 0;
    }

    /**
     * Settles the request, once. {@link CallResult#UNKNOWN_STATUS} is for a client that left before any status was
     * sent.
     */
    public final void end(int status) {
        if (isOver.getAndSet(true)) {
            return;
        }
        Optional.ofNullable(waiting).ifPresent(decision -> decision.cancel(false));
        ChargesAhead charged = ahead;
        // Weir's own refusal spends nothing.
        CompletableFuture<?> counted =
                charged == null || charged.hasReachedFilter() || isRejected || status == CallResult.UNKNOWN_STATUS
                        ? completedFuture(true)
                        : charged.countAnswered();
        counted.whenComplete((done, failure) -> {
            charges.setEnded(true);
            shedding.leave(status, false);
            settleOrLookAgain(status, FIRST_LOOK_FOR_COST);
        });
    }

    private void settleOrLookAgain(int status, Duration pause) {
        if (!endsWithResponse()) {
            return;
        }
        settleAhead(status);
        if (pause.compareTo(LAST_LOOK_FOR_COST) < 0
                && charges.unsettled().stream().anyMatch(Ending::awaitsAttribute)) {
            weir.after(pause, () -> settleOrLookAgain(status, pause.multipliedBy(2)));
        } else {
            settle(0, status);
        }
    }

    /** Only {@link #sendHeaders} touches the response, because a decision ends on any thread. */
    @Override
    public final void writeHeaders() {}

    /** Call it just before the response's headers are sent. */
    public final void sendHeaders(int status, BiConsumer<String, String> set, BiConsumer<String, String> add) {
        shedding.leave(status, false);
        Settings.Http style = active.settings.http();
        if (hasLimitHeaders() && (style.ietfHeaders() || style.legacyHeaders())) {
            headers.write(style, isRefused, set);
            namesToExpose(List.of()).ifPresent(names -> add.accept(EXPOSE, names));
        }
    }

    protected abstract void setResponseHeader(String name, String value);

    @Override
    public final Reply beginRejection(Rejection rejection) {
        isRejected = true;
        isRefused = rejection.refusal() != null;
        rejection.writeHeaders(active.settings.http(), headers, this::setResponseHeader);
        return replyTo(rejection, false, this::setResponseHeader);
    }

    @Override
    public Params params() {
        return new RequestParams(query(), bodyType(), this::bodyFields);
    }

    private BodyFields bodyFields(boolean strict) {
        BodyType type = bodyType();
        if (type == BodyType.NONE || (type == BodyType.OTHER && !strict)) {
            return BodyFields.NONE;
        }
        if (strict) {
            BodyParser.requireOneMeaning(headerLines("Content-Type"), header("Content-Encoding"));
        }
        ByteBuffer bytes = body;
        if ((bytes == null ? length() : bytes.remaining()) > BodyFields.LARGEST_BODY) {
            throw BodyFields.tooLarge();
        }
        if (bytes == null) {
            throw new LeftBehindException("a body that has not been read");
        }
        String contentType = requireNonNullElse(header("Content-Type"), "");
        Matcher named = CHARSET.matcher(contentType);
        return bytes.hasRemaining()
                ? new BodyParser(contentType, named.find() ? named.group(1) : null, MOST_PARAMETERS)
                        .fieldsOf(type, bytes, strict)
                : BodyFields.NONE;
    }

    @Override
    protected final Params copyOfParams() {
        return params();
    }

    @Override
    public final RequestTarget target() {
        return new RequestTarget(method, readings, weir.routes.find(method, readings.get(0), 0));
    }

    @Override
    public final int contextSegments() {
        return 0;
    }

    @Override
    public final Request carried() {
        return this;
    }
}
