package dev.weir.rest.internal;

import dev.weir.internal.client.OutgoingCall;
import jakarta.ws.rs.client.ClientRequestContext;

/**
 * A Jakarta REST client that can hold a request back without a thread. An add-on lists one for {@code ServiceLoader}.
 */
public interface ClientRuntime {
    /**
     * Sends the request once the call is admitted, and ends the call with it. False if the request is another client's.
     */
    boolean admit(ClientRequestContext request, OutgoingCall call);
}
