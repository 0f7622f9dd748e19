package dev.weir.spring.internal;

import dev.weir.caller.internal.Arrival;
import dev.weir.http.internal.AsyncExchange;
import dev.weir.internal.support.Resources;
import dev.weir.runtime.internal.Weir;
import java.security.Principal;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** An exchange on WebFlux. */
final class FluxExchange extends AsyncExchange {
    private static final boolean HAS_SECURITY = Resources.hasClass("org.springframework.security.core.Authentication");

    private final FluxArrivals.@Nullable Sent sent;
    private volatile ServerWebExchange web;
    private volatile @Nullable Principal principal;

    FluxExchange(Weir weir, ServerWebExchange web, FluxArrivals.@Nullable Sent sent) {
        super(weir, web.getRequest().getMethod().name(), pathOf(web), Reactors.WORKERS);
        this.web = web;
        this.sent = sent;
    }

    static @Nullable FluxExchange of(ServerWebExchange web) {
        return web.getAttribute(ATTRIBUTE);
    }

    private static String pathOf(ServerWebExchange web) {
        return web.getRequest().getPath().pathWithinApplication().value();
    }

    /** Takes the request as the application's filters have left it. */
    Mono<Void> enter(ServerWebExchange filtered) {
        if (!pathOf(filtered).equals(pathOf(web))) {
            setPath(pathOf(filtered));
        }
        web = filtered;
        return active.annotationsReadUser || wantsUser()
                ? filtered.<Principal>getPrincipal()
                        .filter(user -> !(HAS_SECURITY && SpringUsers.isAnonymous(user)))
                        .doOnNext(user -> principal = user)
                        .then()
                : Mono.empty();
    }

    int status() {
        HttpStatusCode status = web.getResponse().getStatusCode();
        return status == null ? 200 : status.value();
    }

    @Override
    protected @Nullable String query() {
        return web.getRequest().getURI().getRawQuery();
    }

    /** WebFlux does not tell the protocol, and over HTTP/2 a body needs no length. */
    @Override
    protected boolean isHttp1() {
        return false;
    }

    @Override
    public @Nullable String responseHeader(String name) {
        return web.getResponse().getHeaders().getFirst(name);
    }

    @Override
    protected void setResponseHeader(String name, String value) {
        web.getResponse().getHeaders().set(name, value);
    }

    @Override
    public @Nullable String peer() {
        return FluxArrivals.textOf(web.getRequest().getRemoteAddress());
    }

    @Override
    public @Nullable Arrival arrival(String header) {
        return sent == null || sent.peer().equals(peer())
                ? null
                : new Arrival(sent.peer(), sent.forwarded(), sent.standard(), false);
    }

    @Override
    public Collection<String> headerNames() {
        return web.getRequest().getHeaders().toSingleValueMap().keySet();
    }

    @Override
    public List<String> headerLines(String name) {
        return FluxArrivals.lines(web.getRequest(), name);
    }

    @Override
    public @Nullable Principal principal() {
        return principal;
    }

    @Override
    public boolean hasRole(String role) {
        return HAS_SECURITY && SpringUsers.hasRole(principal, role);
    }

    @Override
    public Map<String, String> cookies() {
        Map<String, String> values = new HashMap<>();
        web.getRequest().getCookies().toSingleValueMap().forEach((name, cookie) -> values.put(name, cookie.getValue()));
        return values;
    }

    @Override
    public Collection<String> attributeNames() {
        return web.getAttributes().keySet();
    }

    @Override
    public @Nullable Object attribute(String name) {
        return web.getAttribute(name);
    }
}
