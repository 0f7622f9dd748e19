package dev.weir.servlet.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.weir.caller.internal.BadCallException;
import dev.weir.config.internal.Settings;
import dev.weir.http.internal.LimitHeaders;
import dev.weir.http.internal.Rejection;
import dev.weir.http.internal.Responder;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import dev.weir.internal.support.Resources;
import dev.weir.runtime.internal.Exchange;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What Weir knows of one request. It lives in a request attribute, so it lasts through every dispatch. */
public final class ServletExchange implements Exchange {
    public static final String ATTRIBUTE = ServletExchange.class.getName();

    private static final String EXPOSE = "Access-Control-Expose-Headers";
    private static final String EXPOSED = "RateLimit, RateLimit-Policy, Retry-After";
    private static final boolean HAS_JWT = Resources.hasClass("org.eclipse.microprofile.jwt.JsonWebToken");

    private final Settings.Http style;
    private final Responder responder;
    private final HttpServletResponse response;
    private final LimitHeaders headers = new LimitHeaders();
    final Set<String> seenPolicies = new HashSet<>();
    private final List<PolicyResult> prepaid = new ArrayList<>();

    /** The innermost wrapper so far, which knows the user that the application's filters put in. */
    private HttpServletRequest request;

    private Supplier<@Nullable Principal> restUser = () -> null;
    private Predicate<String> restRoles = role -> false;

    private ServletExchange(
            HttpServletRequest request, HttpServletResponse response, Settings.Http style, Responder responder) {
        this.request = request;
        this.response = response;
        this.style = style;
        this.responder = responder;
    }

    static ServletExchange of(
            HttpServletRequest request, HttpServletResponse response, Settings.Http style, Responder responder) {
        if (request.getAttribute(ATTRIBUTE) instanceof ServletExchange known) {

            return known;
        }
        ServletExchange exchange = new ServletExchange(request, response, style, responder);
        request.setAttribute(ATTRIBUTE, exchange);
        return exchange;
    }

    /**
     * Takes the request as it goes on down the chain. An include's wrapper ends with the include, while the request
     * goes on.
     */
    void enter(HttpServletRequest wrapped) {
        request = wrapped.getDispatcherType() == DispatcherType.INCLUDE ? request : wrapped;
    }

    /** Jakarta REST filters can sign a user in without the servlet request knowing. */
    public void useRestIdentity(Supplier<@Nullable Principal> user, Predicate<String> roles) {
        this.restUser = user;
        this.restRoles = roles;
    }

    void admittedByFilter(CallResult result) {
        Collections.addAll(prepaid, result.policyResults);
        admitted(result);
    }

    @Override
    public void admitted(CallResult result) {
        if (result.policyResults.length > 0 && (style.ietfHeaders() || style.legacyHeaders())) {
            headers.add(result).write(style, false, response::setHeader);
            exposeToScripts(response);
        }
    }

    @Override
    public @Nullable PolicyResult takePrepaid(PermitRequest permitRequest) {
        for (int i = 0; i < prepaid.size(); i++) {
            PermitRequest paid = prepaid.get(i).permitRequest;
            if (paid.policy.id.equals(permitRequest.policy.id) && paid.caller.equals(permitRequest.caller)) {
                return prepaid.remove(i);
            }
        }
        return null;
    }

    /** This allows no origin. It lets a script whose origin the application does allow read the limit's headers. */
    private void exposeToScripts(HttpServletResponse to) {
        if (request.getHeader("Origin") != null
                && to.getHeaders(EXPOSE).stream().noneMatch(names -> names.startsWith(EXPOSED))) {
            to.addHeader(
                    EXPOSE,
                    EXPOSED
                            + (style.legacyHeaders()
                                    ? ", X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset"
                                    : ""));
        }
    }

    /** Sets a rejection's headers, sends the error page if that is the reply, and leaves a body to the caller. */
    public Responder.Reply beginRejection(Rejection rejection) throws IOException {
        return beginRejection(rejection, request, response);
    }

    private Responder.Reply beginRejection(Rejection rejection, HttpServletRequest from, HttpServletResponse to)
            throws IOException {
        rejection.writeHeaders(style, headers, to::setHeader);
        exposeToScripts(to);
        Responder.Reply reply = responder.reply(rejection, style, from, to);
        if (reply.errorPageMessage() != null) {
            to.sendError(reply.status(), reply.errorPageMessage());
        }
        return reply;
    }

    void reject(Rejection rejection, HttpServletRequest from, HttpServletResponse to) throws IOException {
        Responder.Reply reply = beginRejection(rejection, from, to);
        if (reply.errorPageMessage() == null) {
            to.setStatus(reply.status());
            to.setContentType(reply.contentType());
            to.setContentLength(reply.body().remaining());
            to.getOutputStream().write(reply.body().array());
        }
    }

    /** Drops what the application had begun to write, and keeps the headers that are not about that, such as CORS. */
    void rejectMidway(Rejection rejection, HttpServletRequest from, HttpServletResponse to) throws IOException {
        Map<String, List<String>> kept = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        to.getHeaderNames().forEach(name -> kept.put(name, List.copyOf(to.getHeaders(name))));
        Stream.of(
                        "Content-Type",
                        "Content-Length",
                        "Content-Disposition",
                        "Content-Encoding",
                        "Content-Range",
                        "ETag",
                        "Last-Modified")
                .forEach(kept::remove);
        to.reset();
        // Undertow remembers the charset of the writer that the application took.
        to.setCharacterEncoding(UTF_8.name());
        kept.forEach((name, values) -> {
            values.stream().limit(1).forEach(value -> to.setHeader(name, value));
            values.stream().skip(1).forEach(value -> to.addHeader(name, value));
        });
        reject(rejection, from, to);
        if (from.isAsyncStarted()) {
            from.getAsyncContext().complete();
        }
    }

    @Override
    public @Nullable String peer() {
        return request.getRemoteAddr();
    }

    @Override
    public List<String> headerLines(String name) {
        Enumeration<String> lines = request.getHeaders(name);
        if (lines != null && lines.hasMoreElements()) {
            return Collections.list(lines);
        }
        // Wrappers that add a header often override only this method.
        String line = request.getHeader(name);
        return line == null ? List.of() : List.of(line);
    }

    private @Nullable Principal principal() {
        Principal rest = restUser.get();
        return rest != null ? rest : request.getUserPrincipal();
    }

    @Override
    public @Nullable String user() {
        Principal principal = principal();
        return principal != null ? principal.getName() : request.getRemoteUser();
    }

    @Override
    public boolean hasRole(String role) {
        return restRoles.test(role) || request.isUserInRole(role);
    }

    @Override
    public @Nullable String cookie(String name) {
        for (Cookie cookie : requireNonNullElse(request.getCookies(), new Cookie[0])) {
            if (cookie.getName().equals(name)) {
                // Some containers keep the quotes, and an application reads both spellings as one value.
                String value = requireNonNullElse(cookie.getValue(), "");
                return value.length() > 1 && value.startsWith("\"") && value.endsWith("\"")
                        ? value.substring(1, value.length() - 1)
                        : value;
            }
        }
        return null;
    }

    @Override
    public @Nullable String param(String name) {
        Set<String> values = new HashSet<>(FormRequest.valuesOf(name, request));
        if (values.size() > 1) {
            throw new BadCallException(400, "The parameter " + name + " has conflicting values.");
        }
        return values.isEmpty() ? null : values.iterator().next();
    }

    @Override
    public @Nullable Object attribute(String name) {
        return request.getAttribute(name);
    }

    @Override
    public @Nullable String claim(String name) {
        return HAS_JWT ? JwtClaims.read(principal(), name) : null;
    }
}
