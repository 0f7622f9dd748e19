package dev.weir.quarkus.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.caller.internal.Arrival;
import dev.weir.caller.internal.Params;
import dev.weir.http.internal.AsyncExchange;
import dev.weir.internal.support.Futures;
import dev.weir.runtime.internal.Weir;
import io.quarkus.resteasy.reactive.server.runtime.ResteasyReactiveSecurityContext;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.vertx.http.runtime.security.QuarkusHttpUser;
import io.smallrye.common.vertx.VertxContext;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.SocketAddress;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.MultivaluedMap;
import jakarta.ws.rs.core.SecurityContext;
import java.security.Principal;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An exchange on Quarkus. */
final class VertxExchange extends AsyncExchange {
    final RoutingContext routing;
    private final boolean isFormLogin;
    private final Context context = Vertx.currentContext();

    /** Null until the request has reached Quarkus REST, which has properties and a user of its own. */
    private volatile @Nullable ContainerRequestContext inRest;

    private volatile @Nullable SecurityContext securityInRest;

    /** The headers of a response that Quarkus REST has yet to hand to Vert.x. */
    volatile @Nullable MultivaluedMap<String, String> headersInRest;

    /** {@code formLogin} is the path of Quarkus's form login, if that is on. */
    VertxExchange(Weir weir, RoutingContext routing, @Nullable String formLogin) {
        super(weir, routing.request().method().name(), pathOf(routing), Infrastructure.getDefaultWorkerPool());
        this.routing = routing;
        this.isFormLogin = formLogin != null
                && method.equals("POST")
                && routing.normalizedPath().endsWith(formLogin);
    }

    private static String pathOf(RoutingContext routing) {
        String root = requireNonNullElse(routing.mountPoint(), "").replaceFirst("/$", "");
        String path = requireNonNullElse(routing.request().path(), "/");
        return (path.startsWith(root + "/") ? path : routing.normalizedPath()).substring(root.length());
    }

    /** The request that this thread works for, also a worker's. */
    static @Nullable VertxExchange current() {
        Context context = Vertx.currentContext();
        return context != null && VertxContext.isDuplicatedContext(context) ? context.getLocal(ATTRIBUTE) : null;
    }

    void bind() {
        routing.put(ATTRIBUTE, this);
        context.putLocal(ATTRIBUTE, this);
    }

    void reachRest(ContainerRequestContext request) {
        inRest = request;
        securityInRest = request.getSecurityContext() instanceof ResteasyReactiveSecurityContext
                ? null
                : request.getSecurityContext();
    }

    /** Goes on with the request on its event loop, once a step has ended. It is given the step's failure, or null. */
    @SuppressWarnings("FutureReturnValueIgnored") // The failure is handed on.
    void after(CompletableFuture<?> step, Consumer<@Nullable Throwable> next) {
        step.whenCompleteAsync(
                (done, failure) -> next.accept(failure == null ? null : Futures.unwrap(failure)),
                step.isDone() ? Runnable::run : task -> context.runOnContext(now -> task.run()));
    }

    private @Nullable SecurityIdentity identity() {
        return routing.user() instanceof QuarkusHttpUser user
                        && !user.getSecurityIdentity().isAnonymous()
                ? user.getSecurityIdentity()
                : null;
    }

    @Override
    protected @Nullable String query() {
        return routing.request().query();
    }

    @Override
    protected boolean isHttp1() {
        return routing.request().version() != HttpVersion.HTTP_2;
    }

    @Override
    public @Nullable String responseHeader(String name) {
        MultivaluedMap<String, String> unsent = headersInRest;
        return unsent != null && unsent.containsKey(name)
                ? unsent.getFirst(name)
                : routing.response().headers().get(name);
    }

    @Override
    protected void setResponseHeader(String name, String value) {
        routing.response().putHeader(name, value);
    }

    @Override
    public @Nullable String peer() {
        return textOf(routing.request().remoteAddress());
    }

    /** With {@code proxy-address-forwarding}, Quarkus believes the entry that the client has written. */
    @Override
    public @Nullable Arrival arrival(String header) {
        String real = textOf(routing.request().connection().remoteAddress());
        return real == null || real.equals(peer())
                ? null
                : new Arrival(real, headerLines(header), headerLines("Forwarded"), false);
    }

    private static @Nullable String textOf(@Nullable SocketAddress address) {
        return address == null ? null : address.hostAddress() != null ? address.hostAddress() : address.host();
    }

    @Override
    public Collection<String> headerNames() {
        return routing.request().headers().names();
    }

    @Override
    public List<String> headerLines(String name) {
        return routing.request().headers().getAll(name);
    }

    @Override
    public @Nullable Principal principal() {
        SecurityContext own = securityInRest;
        SecurityIdentity identity = identity();
        return own != null ? own.getUserPrincipal() : identity == null ? null : identity.getPrincipal();
    }

    @Override
    public boolean hasRole(String role) {
        SecurityContext own = securityInRest;
        SecurityIdentity identity = identity();
        return own != null ? own.isUserInRole(role) : identity != null && identity.hasRole(role);
    }

    @Override
    public @Nullable String claim(String name) {
        String ofToken = super.claim(name);
        SecurityIdentity identity = identity();
        Object attribute = identity == null ? null : identity.getAttribute(name);
        return ofToken != null || attribute == null ? ofToken : attribute.toString();
    }

    @Override
    public Map<String, String> cookies() {
        Map<String, String> values = new HashMap<>();
        routing.request().cookies().forEach(cookie -> values.putIfAbsent(cookie.getName(), cookie.getValue()));
        return values;
    }

    @Override
    public Collection<String> attributeNames() {
        return routing.data().keySet();
    }

    @Override
    public @Nullable Object attribute(String name) {
        ContainerRequestContext request = inRest;
        Object property = request == null ? null : request.getProperty(name);
        return property != null ? property : routing.get(name);
    }

    @Override
    protected boolean isReadBySignIn() {
        return isFormLogin;
    }

    @Override
    public Params params() {
        return isFormLogin
                ? (name, strict) -> routing.request().formAttributes().getAll(name)
                : super.params();
    }
}
