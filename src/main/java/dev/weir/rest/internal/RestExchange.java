package dev.weir.rest.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.caller.internal.CurrentRequest;
import dev.weir.caller.internal.Params;
import dev.weir.caller.internal.RequestTarget;
import dev.weir.http.internal.HttpExchange;
import dev.weir.http.internal.Rejection;
import dev.weir.http.internal.Reply;
import dev.weir.internal.path.PathPattern;
import dev.weir.runtime.internal.Weir;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import java.security.Principal;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * An exchange where Jakarta REST runs without a servlet container. That API tells neither a form's parameters nor, but
 * on Helidon, the client's address. Keys that need them are missing, with a warning.
 */
final class RestExchange extends HttpExchange {
    private static final String HELIDON_PEER = "io.helidon.jaxrs.remote-host";

    private final ContainerRequestContext request;
    private @Nullable Thread boundTo;

    /** There is no response to write to until the response filters run. */
    final Map<String, String> responseHeaders = new ConcurrentHashMap<>();

    @Nullable
    ContainerResponseContext response;

    RestExchange(Weir weir, ContainerRequestContext request) {
        super(weir);
        this.request = request;
        this.rest = new RestRequest(request, request.getSecurityContext());
    }

    /** Shows this request to the limited methods that its thread calls. */
    void bind() {
        if (active.hasAnnotations) {
            boundTo = Thread.currentThread();
            CurrentRequest.replace(this);
        }
    }

    /** A response that another thread sends cannot clear this one, and the thread's next request replaces it. */
    void unbind() {
        if (Thread.currentThread().equals(boundTo)) {
            CurrentRequest.replace(null);
        }
    }

    /** Settles the request's calls. */
    void end() {
        charges.setEnded(true);
        shedding.leave(requireNonNull(response).getStatus(), false);
        weir.engine.settlements.await(settle(0, requireNonNull(response).getStatus()));
    }

    @Override
    public @Nullable String peer() {
        return request.getProperty(HELIDON_PEER) instanceof String host ? host : null;
    }

    @Override
    public void writeHeaders() {
        headers.write(active.settings.http(), false, responseHeaders::put);
    }

    @Override
    public Reply beginRejection(Rejection rejection) {
        rejection.writeHeaders(active.settings.http(), headers, responseHeaders::put);
        return replyTo(rejection, false, responseHeaders::put);
    }

    @Override
    protected @Nullable String responseHeader(String name) {
        return response == null ? null : response.getHeaderString(name);
    }

    @Override
    public int contextSegments() {
        return 0;
    }

    @Override
    protected Params copyOfParams() {
        Map<String, List<String>> query = Map.copyOf(request.getUriInfo().getQueryParameters());
        boolean hasBody = request.getMediaType() != null;
        return (name, strict) -> {
            // The query could name someone other than the body does.
            if (hasBody) {
                throw new IllegalStateException(
                        "without a servlet container, the parameters of a request with a body are not read");
            }
            return query.getOrDefault(name, List.of());
        };
    }

    @Override
    public Params params() {
        return copyOfParams();
    }

    @Override
    public @Nullable RequestTarget target() {
        RequestTarget matched = restTarget;
        if (matched == null) {
            return null;
        }
        int leading = PathPattern.segments(request.getUriInfo().getBaseUri().getPath())
                .size();
        return new RequestTarget(
                matched.method(),
                matched.readings(),
                weir.routes.find(matched.method(), matched.readings().get(0), leading));
    }

    @Override
    public Collection<String> headerNames() {
        return rest.headerNames();
    }

    @Override
    public List<String> headerLines(String name) {
        return rest.headerLines(name);
    }

    @Override
    public @Nullable Principal principal() {
        return rest.principal();
    }

    @Override
    public boolean hasRole(String role) {
        return rest.hasRole(role);
    }

    @Override
    public Map<String, String> cookies() {
        return rest.cookies();
    }

    @Override
    public Collection<String> attributeNames() {
        return request.getPropertyNames();
    }

    @Override
    public @Nullable Object attribute(String name) {
        return request.getProperty(name);
    }
}
