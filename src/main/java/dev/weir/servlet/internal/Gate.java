package dev.weir.servlet.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.caller.internal.Call;
import dev.weir.caller.internal.Rule;
import dev.weir.http.internal.Rejection;
import dev.weir.http.internal.Responder;
import dev.weir.internal.store.Claim;
import dev.weir.internal.store.Outcome;
import dev.weir.internal.support.Text;
import dev.weir.runtime.internal.Exchange;
import dev.weir.runtime.internal.Snapshot;
import dev.weir.runtime.internal.Weir;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What both filters do: say who is calling, ask the engine, translate the answer. */
public final class Gate {
    public static final String POLICIES_PARAMETER = "policies";

    private final Weir.Member member;
    private final Weir weir;
    private final Responder responder;
    private final boolean limits;
    private final List<String> policyIds;

    private Gate(Weir.Member member, boolean limits, @Nullable String policies) {
        this.member = member;
        this.weir = member.weir();
        this.responder = weir.service(Responder.class, Responder::new);
        this.limits = limits;
        this.policyIds = require(weir, policies);
    }

    /** Joins the engine. Without {@code limits}, the gate only serves the interceptor. */
    public static Gate open(boolean limits, @Nullable String policies) {
        Weir.Member member = Weir.join();
        try {
            return new Gate(member, limits, policies);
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
        Snapshot snapshot = weir.settings.snapshot();
        HttpServletRequest request = snapshot.readsForms ? FormRequest.wrapIfForm(original, response) : original;
        ServletExchange exchange = ServletExchange.of(request, response, snapshot.settings.http(), responder);
        Exchange outer = Exchange.CURRENT.get();
        Exchange.CURRENT.set(exchange);
        try {
            DispatcherType dispatch = request.getDispatcherType();
            if (dispatch == DispatcherType.INCLUDE || dispatch == DispatcherType.ERROR) {
                chain.doFilter(request, response);
            } else {
                guard(snapshot, exchange, request, response, chain);
            }
        } finally {
            if (outer == null) {
                Exchange.CURRENT.remove();
            } else {
                Exchange.CURRENT.set(outer);
            }
        }
    }

    private void guard(
            Snapshot snapshot,
            ServletExchange exchange,
            HttpServletRequest request,
            HttpServletResponse response,
            FilterChain chain)
            throws IOException, ServletException {
        Settlement settlement = null;
        boolean failed = true;
        try {
            Outcome outcome = limits ? decide(snapshot, exchange, request) : Outcome.UNLIMITED;
            if (outcome.allowed()) {
                exchange.admittedByFilter(outcome);
                settlement = outcome.awaitsStatus() ? new Settlement(outcome, request, response) : null;
                chain.doFilter(settlement == null ? request : settlement.watchedRequest(), response);
            } else {
                exchange.reject(Rejection.of(outcome), request, response);
            }
            failed = false;
        } catch (IOException | ServletException | RuntimeException e) {
            Rejection rejection = Rejection.causing(e);
            if (rejection == null || response.isCommitted()) {
                throw e;
            }
            exchange.rejectMidway(rejection, request, response);
            failed = false;
        } finally {
            if (settlement != null) {
                settlement.chainEnded(failed);
            }
        }
    }

    private Outcome decide(Snapshot snapshot, ServletExchange exchange, HttpServletRequest request) {
        if (RequestPaths.withinAdmin(request, weir.settings.fixed()) != null) {
            return Outcome.UNLIMITED;
        }
        List<Rule> rules = unseenRules(snapshot, exchange, request);
        if (rules.isEmpty()) {
            return Outcome.UNLIMITED;
        }
        boolean preflight = request.getMethod().equals("OPTIONS")
                && request.getHeader("Origin") != null
                && request.getHeader("Access-Control-Request-Method") != null;
        Call call = new Call(exchange, null, snapshot.addresses);
        List<Claim> claims = new ArrayList<>(rules.size());
        for (Rule rule : rules) {
            Claim claim = rule.claim(call, () -> rule.policy.cost, preflight);
            if (claim != null) {
                claims.add(claim);
            }
        }
        return claims.isEmpty() ? Outcome.UNLIMITED : weir.engine.admit(claims.toArray(Claim[]::new));
    }

    /** A policy has one say in a request: one that excluded the first path does not come back on a forward. */
    private List<Rule> unseenRules(Snapshot snapshot, ServletExchange exchange, HttpServletRequest request) {
        String method = request.getMethod().toUpperCase(Locale.ROOT);
        List<Rule> rules = new ArrayList<>();
        List<Rule> excluded = new ArrayList<>();
        for (List<String> path : RequestPaths.readings(request)) {
            int from = excluded.size();
            snapshot.excludedPaths.find(method, path, excluded::add);
            Consumer<Rule> take = rule -> {
                if (excluded.lastIndexOf(rule) < from && exchange.seesFirst(rule.policy)) {
                    rules.add(rule);
                }
            };
            snapshot.paths.find(method, path, take);
            policyIds.forEach(id -> take.accept(snapshot.rule(id)));
        }
        excluded.forEach(rule -> exchange.seesFirst(rule.policy));
        return rules;
    }
}
