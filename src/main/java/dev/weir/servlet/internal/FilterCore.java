package dev.weir.servlet.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.caller.internal.CurrentRequest;
import dev.weir.caller.internal.Rule;
import dev.weir.config.internal.Stage;
import dev.weir.http.internal.ChargesAhead;
import dev.weir.http.internal.EarlyAnswers;
import dev.weir.http.internal.HttpExchange;
import dev.weir.http.internal.PasswordCheck;
import dev.weir.http.internal.Rejection;
import dev.weir.http.internal.Responder;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.Text;
import dev.weir.runtime.internal.ActiveSettings;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.BodyUse;
import dev.weir.runtime.internal.Weir;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What Weir's filters do: say who is calling, ask the engine, translate the answer. */
public final class FilterCore {
    public static final String POLICIES_PARAMETER = "policies";

    private final Application.Member member;
    private final Weir weir;
    private final Responder responder;
    private final EarlyAnswers earlyAnswers;
    /** Null if this filter applies no policy, and only serves the interceptor. */
    private final @Nullable Stage stage;

    private final List<String> policyIds;
    private final @Nullable Handshakes handshakes;

    private FilterCore(
            Application.Member member,
            @Nullable Stage stage,
            @Nullable String policies,
            @Nullable Handshakes handshakes) {
        this.member = member;
        this.weir = member.weir();
        this.responder = weir.service(Responder.class, Responder::new);
        this.earlyAnswers = weir.service(EarlyAnswers.class, EarlyAnswers::new);
        this.stage = stage;
        this.policyIds = require(weir, policies);
        this.handshakes = handshakes;
    }

    /** Joins the engine. Without {@code limits}, this only serves the interceptor. */
    public static FilterCore open(boolean limits, @Nullable String policies) {
        return open(member -> new FilterCore(member, limits ? Stage.FILTER : null, policies, null));
    }

    /** For an adapter that starts and stops the engine itself. Without a stage, this only serves the interceptor. */
    public static FilterCore of(Weir weir, @Nullable Stage stage) {
        return new FilterCore(new Application.Member(weir, false), stage, null, null);
    }

    /** Answers an exception of Weir's that a framework has caught before the filter could. False if it did not. */
    public static boolean answer(Throwable thrown, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        Rejection rejection = Rejection.causing(thrown);
        if (rejection != null
                && !response.isCommitted()
                && request.getAttribute(HttpExchange.ATTRIBUTE) instanceof ServletExchange exchange) {
            exchange.rejectMidway(rejection, request, response);
            return true;
        }
        return false;
    }

    static FilterCore openEarly(@Nullable Handshakes handshakes) {
        return open(member -> new FilterCore(member, Stage.EARLY, null, handshakes));
    }

    private static FilterCore open(Function<Application.Member, FilterCore> make) {
        Application.Member member = Application.join();
        try {
            return make.apply(member);
        } catch (RuntimeException e) {
            member.close();
            throw e;
        }
    }

    private static List<String> require(Weir weir, @Nullable String policies) {
        try {
            String list = Text.tidy(requireNonNullElse(policies, "")).replace(' ', ',');
            return Text.items(list).stream().map(weir.settings::require).toList();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("RateLimitFilter's init-param \"policies\": " + e.getMessage(), e);
        }
    }

    public void close() {
        member.close();
    }

    public void pass(ServletRequest anyRequest, ServletResponse anyResponse, FilterChain chain)
            throws IOException, ServletException {
        if (!(anyRequest instanceof HttpServletRequest original
                && anyResponse instanceof HttpServletResponse response)) {
            chain.doFilter(anyRequest, anyResponse);
            return;
        }
        ServletExchange exchange = ServletExchange.of(original, response, weir, responder);
        int earlierCalls = exchange.end.passBegins(original);
        boolean failed = true;
        try (CurrentRequest.Scope scope =
                exchange.active.hasAnnotations || exchange.active.watchesSignIns || exchange.active.overload != null
                        ? CurrentRequest.enter(exchange)
                        : null) {
            DispatcherType dispatch = original.getDispatcherType();
            if (dispatch != DispatcherType.REQUEST) {
                // A servlet that signs a user in and then forwards has not made any policy too early.
                exchange.misses().clear();
            }
            if (dispatch == DispatcherType.INCLUDE || dispatch == DispatcherType.ERROR) {
                passUntouched(exchange, original, response, chain);
            } else {
                limit(exchange, original, response, chain);
            }
            failed = false;
        } finally {
            exchange.end.passEnded(earlierCalls, original, failed);
        }
    }

    private static void passUntouched(
            ServletExchange exchange, HttpServletRequest original, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        HttpServletRequest request = BodyRequest.wrap(original, response, exchange.active.laterBodyUse);
        exchange.enter(request);
        if (original.getDispatcherType() == DispatcherType.ERROR) {
            // Some containers clear the headers before an error page.
            exchange.writeHeaders();
        }
        chain.doFilter(request, response);
    }

    private void limit(
            ServletExchange exchange, HttpServletRequest original, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        ActiveSettings active = exchange.active;
        List<Rule> rules = rulesFor(exchange, original);
        boolean early = stage == Stage.EARLY;
        if (early) {
            exchange.arrive(original, earlyAnswers);
        }
        BodyUse laterUse = early ? exchange.bodyUseAhead(original) : active.laterBodyUse;
        HttpServletRequest request =
                BodyRequest.wrap(original, response, active.bodyUseOf(rules).or(laterUse));
        exchange.enter(request);
        try {
            CallResult result = decide(exchange, rules, request);
            if (!result.allowed()) {
                exchange.reject(Rejection.of(result), request, response);
                return;
            }
            if (laterUse == BodyUse.NONE
                    && !request.equals(original)
                    && request instanceof BodyRequest body
                    && !body.isOpened()) {
                // Nobody wants this body any more, so no copy of it is kept.
                request = original;
                exchange.enter(request);
            }
            exchange.watchesResponse |= result.endsWithCall() || (!early && active.settlesCallsLater);
            boolean watchesRequest = exchange.watchesResponse
                    || exchange.charges.unsettledCount() > 0
                    || (!early && (active.hasAnnotations || active.hasPaths(Stage.REST)));
            HttpServletRequest watched = watchesRequest ? WatchedRequest.wrap(request, exchange) : request;
            HttpServletResponse answer =
                    exchange.watchesResponse ? WatchedResponse.wrap(response, exchange.end, request) : response;
            if (early) {
                passFilters(exchange, watched, answer, chain);
                warnAfterwards(exchange, original, response);
            } else {
                PasswordCheck.noteUser(exchange);
                chain.doFilter(watched, answer);
            }
        } catch (IOException | ServletException | RuntimeException e) {
            Rejection rejection = Rejection.causing(e);
            if (rejection == null || response.isCommitted()) {
                exchange.keepHeadersThroughFailure();
                throw e;
            }
            exchange.rejectMidway(rejection, request, response);
            if (request.isAsyncStarted()) {
                request.getAsyncContext().complete();
            }
        }
    }

    /** Runs the application's filters, and counts the request if they answer it. */
    private static void passFilters(
            ServletExchange exchange, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        ChargesAhead ahead = exchange.handshakeCharge == null && request.getDispatcherType() == DispatcherType.REQUEST
                ? exchange.ahead
                : null;
        try {
            chain.doFilter(request, response);
        } catch (IOException | ServletException | RuntimeException e) {
            // Weir's own refusal spends nothing.
            ahead = Rejection.causing(e) == null ? ahead : null;
            throw e;
        } finally {
            if (ahead != null && !ahead.hasReachedFilter()) {
                // A forward has left its own path behind.
                exchange.enter(request);
                Futures.join(ahead.countAnswered());
            }
        }
    }

    private List<Rule> rulesFor(ServletExchange exchange, HttpServletRequest request) {
        if (stage == null || (policyIds.isEmpty() && !exchange.active.hasPaths(stage))) {
            return List.of();
        }
        if (RequestPaths.withinAdmin(request, weir.settings.fixed()) != null) {
            return stage == Stage.EARLY
                    ? exchange.active.rulesForAdmin(request.getMethod(), RequestPaths.readings(request))
                    : List.of();
        }
        List<Rule> rules = exchange.rulesFor(stage, request.getMethod(), RequestPaths.readings(request), policyIds);
        return RequestPaths.asksForUsage(request, weir.settings.fixed())
                ? rules.stream().filter(exchange.active::namesUsagePath).toList()
                : rules;
    }

    private CallResult decide(ServletExchange exchange, List<Rule> rules, HttpServletRequest request) {
        ChargesAhead ahead = exchange.ahead;
        if (ahead != null && stage != Stage.EARLY && request.getDispatcherType() != DispatcherType.FORWARD) {
            ahead.reachFilter();
        }
        if (stage == Stage.FILTER) {

            if (exchange.handshakeCharge != null) {
                exchange.undo(exchange.handshakeCharge);
                exchange.handshakeCharge = null;
                exchange.misses().clear();
            }
            exchange.warnOfLateKeys(
                    "To count wrong passwords, write key=basic or key=param:<field>. To count signed-in users, remove its stage.");
            // The application's CORS filter may have set its own list of exposed headers since the early stage.
            exchange.writeHeaders();
            if (exchange.active.overload != null && !RequestPaths.isOwnRoute(request, weir.settings.fixed())) {
                Futures.join(exchange.shedding.admit());
            }
        }
        CallResult result = Futures.join(exchange.admit(rules, request.getMethod()));
        if (!result.allowed() || stage != Stage.EARLY) {
            return result;
        }
        if (handshakes == null
                || !Handshakes.looksLikeOne(request)
                || RequestPaths.withinAdmin(request, weir.settings.fixed()) != null) {
            CallResult onArrival = ahead == null || request.getDispatcherType() != DispatcherType.REQUEST
                    ? result
                    : Futures.join(ahead.decideOnArrival());
            return onArrival.allowed() ? result : onArrival;
        }
        CallResult ofHandshake =
                Futures.join(exchange.admit(exchange.rulesAhead(Stage.FILTER, request), request.getMethod()));
        exchange.handshakeCharge = ofHandshake;
        return ofHandshake.allowed() ? result : ofHandshake;
    }

    private void warnAfterwards(ServletExchange exchange, HttpServletRequest request, HttpServletResponse response) {
        if (handshakes != null && response.getStatus() == HttpServletResponse.SC_SWITCHING_PROTOCOLS) {
            handshakes.accepted(exchange);
        }
        RestPaths.warnIfServedOutside(exchange, request, response);
    }
}
