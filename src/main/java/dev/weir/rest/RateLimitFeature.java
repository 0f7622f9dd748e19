package dev.weir.rest;

import dev.weir.rest.internal.ClientStage;
import jakarta.ws.rs.core.Feature;
import jakarta.ws.rs.core.FeatureContext;

/**
 * Has a Jakarta REST client keep to the policies whose {@code urls} it calls. A MicroProfile Rest Client needs no such
 * step.
 *
 * <pre>{@code
 * Client client = ClientBuilder.newClient().register(RateLimitFeature.class);
 * }</pre>
 *
 * <p>A request that is refused is not sent. The client throws {@code RateLimitExceededException}, which it may wrap in
 * a {@code ProcessingException}.
 */
public final class RateLimitFeature implements Feature {
    /** For the client to call. */
    public RateLimitFeature() {}

    @Override
    public boolean configure(FeatureContext context) {
        return ClientStage.addTo(context);
    }
}
