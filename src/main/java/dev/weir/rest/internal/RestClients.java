package dev.weir.rest.internal;

import dev.weir.rest.RateLimitFeature;
import org.eclipse.microprofile.rest.client.RestClientBuilder;
import org.eclipse.microprofile.rest.client.spi.RestClientListener;

/** Has every MicroProfile Rest Client keep to the policies whose {@code urls} it calls. */
public final class RestClients implements RestClientListener {
    public RestClients() {}

    @Override
    public void onNewClient(Class<?> service, RestClientBuilder builder) {
        if (!builder.getConfiguration().isRegistered(RateLimitFeature.class)) {
            builder.register(RateLimitFeature.class);
        }
    }
}
