package dev.weir.servlet.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.weir.caller.internal.Arrival;
import dev.weir.caller.internal.Params;
import dev.weir.caller.internal.RequestTarget;
import dev.weir.caller.internal.Rule;
import dev.weir.config.internal.Settings;
import dev.weir.config.internal.Stage;
import dev.weir.http.internal.BodyType;
import dev.weir.http.internal.ChargesAhead;
import dev.weir.http.internal.EarlyAnswers;
import dev.weir.http.internal.HttpExchange;
import dev.weir.http.internal.Rejection;
import dev.weir.http.internal.Reply;
import dev.weir.http.internal.Responder;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.support.Resources;
import dev.weir.runtime.internal.BodyUse;
import dev.weir.runtime.internal.Weir;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An exchange in a servlet container. */
final class ServletExchange extends HttpExchange {
    private static final boolean HAS_UNDERTOW =
            Resources.hasClass("io.undertow.servlet.handlers.ServletRequestContext");

    final ResponseEnd end;
    /** See {@link Handshakes}. */
    @Nullable
    CallResult handshakeCharge;

    /** Whether {@link #end} must be told before the response is complete. */
    volatile boolean watchesResponse;

    private final Settings.Http style;
    private final Responder responder;
    private final HttpServletResponse response;
    /** The innermost wrapper so far, which knows the user that the application's filters put in. */
    private volatile HttpServletRequest request;

    private volatile boolean rejected;

    private ServletExchange(HttpServletRequest request, HttpServletResponse response, Weir weir, Responder responder) {
        super(weir);
        this.request = request;
        this.response = response;
        this.style = active.settings.http();
        this.responder = responder;
        this.end = new ResponseEnd(this, response);
    }

    static ServletExchange of(
            HttpServletRequest request, HttpServletResponse response, Weir weir, Responder responder) {
        if (request.getAttribute(ATTRIBUTE) instanceof ServletExchange known) {
            return known;
        }
        ServletExchange exchange = new ServletExchange(request, response, weir, responder);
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

    @Override
    public void writeHeaders() {
        if (hasLimitHeaders() && (style.ietfHeaders() || style.legacyHeaders())) {
            headers.write(style, rejected, response::setHeader);
            exposeToScripts(response);
        }
    }

    /** Call it before an exception goes on to the container. */
    void keepHeadersThroughFailure() {
        if (HAS_UNDERTOW && hasLimitHeaders()) {
            Map<String, String> kept = new HashMap<>();
            headers.write(style, false, kept::put);
            UndertowHeaders.setAtCommit(kept);
        }
    }

    List<Rule> rulesAhead(Stage later, HttpServletRequest at) {
        return rulesAhead(later, at.getMethod(), RequestPaths.readings(at));
    }

    /** Has the policies that count before sign-in watch a request that has just arrived. */
    void arrive(HttpServletRequest at, EarlyAnswers known) {
        if (ahead == null
                && active.countsBeforeSignIn()
                && at.getDispatcherType() == DispatcherType.REQUEST
                && !isPreflight(at.getMethod())) {
            ahead = new ChargesAhead(this, known, () -> rulesBeforeSignIn(at));
        }
    }

    private List<Rule> rulesBeforeSignIn(HttpServletRequest at) {
        return rulesBeforeSignIn(
                at.getMethod(), RequestPaths.readings(at), RequestPaths.isOwnRoute(at, weir.settings.fixed()));
    }

    /** Which bodies must be kept for those policies, because a sign-in filter may read the body first. */
    BodyUse bodyUseAhead(HttpServletRequest at) {
        return ahead == null || active.bodyUseBeforeSignIn == BodyUse.NONE || BodyReader.typeOf(at) == BodyType.NONE
                ? BodyUse.NONE
                : active.bodyUseOf(ahead.rules());
    }

    private void exposeToScripts(HttpServletResponse to) {
        namesToExpose(to.getHeaders(EXPOSE)).ifPresent(names -> to.addHeader(EXPOSE, names));
    }

    @Override
    protected @Nullable String responseHeader(String name) {
        // Tomcat keeps the type apart from the headers until it sends them.
        return name.equals("Content-Type") ? response.getContentType() : response.getHeader(name);
    }

    @Override
    public OptionalInt sentStatus() {
        return response.isCommitted() ? OptionalInt.of(response.getStatus()) : OptionalInt.empty();
    }

    @Override
    public int contextSegments() {
        return PathPattern.segments(request.getContextPath()).size();
    }

    @Override
    public Reply beginRejection(Rejection rejection) throws IOException {
        return beginRejection(rejection, request, response);
    }

    private Reply beginRejection(Rejection rejection, HttpServletRequest from, HttpServletResponse to)
            throws IOException {
        rejected = rejection.refusal() != null;
        rejection.writeHeaders(style, headers, to::setHeader);
        exposeToScripts(to);
        responder.allowOrigin(from, to);
        Reply reply = responder.reply(this, rejection, from, to);
        if (reply.errorPageMessage() != null) {
            to.sendError(reply.status(), reply.errorPageMessage());
        }
        return reply;
    }

    void reject(Rejection rejection, HttpServletRequest from, HttpServletResponse to) throws IOException {
        Reply reply = beginRejection(rejection, from, to);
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
    }

    @Override
    public @Nullable String peer() {
        return request.getRemoteAddr();
    }

    @Override
    public @Nullable Arrival arrival(String header) {
        return Arrivals.of(request, header);
    }

    @Override
    public Collection<String> headerNames() {
        return Collections.list(requireNonNullElse(request.getHeaderNames(), Collections.<String>emptyEnumeration()));
    }

    @Override
    public List<String> headerLines(String name) {
        List<String> inRest = rest.headerLines(name);
        if (!inRest.isEmpty()) {
            return inRest;
        }
        Enumeration<String> lines = request.getHeaders(name);
        if (lines != null && lines.hasMoreElements()) {
            return Collections.list(lines);
        }
        // Wrappers that add a header often override only this method.
        String line = request.getHeader(name);
        return line == null ? List.of() : List.of(line);
    }

    @Override
    public @Nullable Principal principal() {
        Principal inRest = rest.principal();
        return inRest != null ? inRest : request.getUserPrincipal();
    }

    @Override
    public @Nullable String user() {
        Principal principal = principal();
        return principal != null ? principal.getName() : request.getRemoteUser();
    }

    @Override
    public boolean hasRole(String role) {
        return rest.hasRole(role) || request.isUserInRole(role);
    }

    @Override
    public Map<String, String> cookies() {
        Map<String, String> values = new HashMap<>();
        for (Cookie cookie : requireNonNullElse(request.getCookies(), new Cookie[0])) {
            // Some containers keep the quotes, and an application reads both spellings as one value.
            String value = requireNonNullElse(cookie.getValue(), "");
            boolean quoted = value.length() > 1 && value.startsWith("\"") && value.endsWith("\"");
            values.putIfAbsent(cookie.getName(), quoted ? value.substring(1, value.length() - 1) : value);
        }
        return values;
    }

    @Override
    public Params params() {
        return BodyReader.paramsOf(request);
    }

    @Override
    protected Params copyOfParams() {
        return BodyReader.copyOfParams(request);
    }

    @Override
    public RequestTarget target() {
        RequestTarget inRest = restTarget;
        String method = inRest != null ? inRest.method() : request.getMethod().toUpperCase(Locale.ROOT);
        List<List<String>> readings = inRest != null ? inRest.readings() : RequestPaths.readings(request);
        return new RequestTarget(method, readings, RequestPaths.routeOf(request, method, readings.get(0), weir.routes));
    }

    @Override
    public Collection<String> attributeNames() {
        return Collections.list(request.getAttributeNames());
    }

    @Override
    public @Nullable Object attribute(String name) {
        return request.getAttribute(name);
    }
}
