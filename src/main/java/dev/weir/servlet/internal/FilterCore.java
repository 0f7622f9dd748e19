package dev.weir.servlet.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.caller.internal.Call;
import dev.weir.caller.internal.Rule;
import dev.weir.http.internal.Rejection;
import dev.weir.http.internal.Responder;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.support.Text;
import dev.weir.runtime.internal.ActiveSettings;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.Exchange;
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
import org.jspecify.annotations.Nullable;

/** What both filters do: say who is calling, ask the engine, translate the answer. */
public final class FilterCore {
    public static final String POLICIES_PARAMETER = "policies";

    private final Application.Member member;
    private final Weir weir;
    private final Responder responder;
    private final boolean limits;
    private final List<String> policyIds;

    private FilterCore(Application.Member member, boolean limits, @Nullable String policies) {
        this.member = member;
        this.weir = member.weir();
        this.responder = weir.service(Responder.class, Responder::new);
        this.limits = limits;
        this.policyIds = require(weir, policies);
    }

    /** Joins the engine. Without {@code limits}, this only serves the interceptor. */
    public static FilterCore open(boolean limits, @Nullable String policies) {
        Application.Member member = Application.join();
        try {
            return new FilterCore(member, limits, policies);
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
        ActiveSettings active = weir.settings.active();
        ServletExchange exchange = ServletExchange.of(original, response, active.settings.http(), responder);
        DispatcherType dispatch = original.getDispatcherType();
        boolean untouched = dispatch == DispatcherType.INCLUDE || dispatch == DispatcherType.ERROR;
        List<Rule> rules = untouched ? List.of() : rulesFor(active, exchange, original);
        HttpServletRequest request = active.mayReadForm(rules) ? FormRequest.wrapIfForm(original, response) : original;
        exchange.enter(request);
        Exchange outer = Exchange.CURRENT.get();
        Exchange.CURRENT.set(exchange);
        try {
            if (untouched) {
                chain.doFilter(request, response);
            } else {
                limit(active, rules, exchange, request, response, chain);
            }
        } finally {
            if (outer == null) {
                Exchange.CURRENT.remove();
            } else {
                Exchange.CURRENT.set(outer);
            }
        }
    }

    private void limit(
            ActiveSettings active,
            List<Rule> rules,
            ServletExchange exchange,
            HttpServletRequest request,
            HttpServletResponse response,
            FilterChain chain)
            throws IOException, ServletException {
        Settlement settlement = null;
        boolean failed = true;
        try {
            CallResult result = decide(active, rules, exchange, request);
            if (result.allowed()) {
                exchange.admittedByFilter(result);
                settlement = result.awaitsStatus() ? new Settlement(weir.engine, result, request, response) : null;
                chain.doFilter(settlement == null ? request : settlement.watchedRequest(), response);
            } else {
                exchange.reject(Rejection.of(result), request, response);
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

    private List<Rule> rulesFor(ActiveSettings active, ServletExchange exchange, HttpServletRequest request) {
        return !limits || RequestPaths.withinAdmin(request, weir.settings.fixed()) != null
                ? List.of()
                : active.rulesFor(
                        request.getMethod(), RequestPaths.readings(request), policyIds, exchange.seenPolicies);
    }

    private CallResult decide(
            ActiveSettings active, List<Rule> rules, ServletExchange exchange, HttpServletRequest request) {
        if (rules.isEmpty()) {
            return CallResult.UNLIMITED;
        }
        boolean preflight = request.getMethod().equals("OPTIONS")
                && request.getHeader("Origin") != null
                && request.getHeader("Access-Control-Request-Method") != null;
        Call call = new Call(exchange, null, active.addresses);
        List<PermitRequest> permitRequests = new ArrayList<>(rules.size());
        for (Rule rule : rules) {
            PermitRequest permitRequest = rule.permitRequest(call, () -> rule.policy.cost, preflight);
            if (permitRequest != null) {
                permitRequests.add(permitRequest);
            }
        }
        return permitRequests.isEmpty()
                ? CallResult.UNLIMITED
                : weir.engine.admit(permitRequests.toArray(PermitRequest[]::new));
    }
}
