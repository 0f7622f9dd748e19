package dev.weir.rest.internal;

import dev.weir.internal.client.OutgoingCall;
import dev.weir.runtime.internal.Application;
import jakarta.ws.rs.client.ClientRequestContext;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Jakarta REST tells no filter of a request that got no answer, so its slot would stay taken until {@code max-hold}.
 * RESTEasy sends a request on the thread that filters it, so the request is over once that thread has left the client.
 */
final class UnseenFailures {
    private static final String SENDER = "org.jboss.resteasy.client.jaxrs.internal.ClientInvocation";
    private static final Map<Thread, OutgoingCall> BY_THREAD = new ConcurrentHashMap<>();

    private UnseenFailures() {}

    static void watch(ClientRequestContext request, OutgoingCall call) {
        if (call.holdsSlot() && request.getClass().getName().startsWith("org.jboss.resteasy.client.")) {
            BY_THREAD.put(Thread.currentThread(), call);
            look(Thread.currentThread(), call);
        }
    }

    /** Call it before this thread sends another. */
    static void endThisThreads() {
        Optional.ofNullable(BY_THREAD.remove(Thread.currentThread())).ifPresent(call -> call.await(call.end()));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A release never fails.
    private static void look(Thread thread, OutgoingCall call) {
        Application.running()
                .ifPresent(weir -> weir.after(Duration.ofSeconds(1), () -> {
                    if (call.equals(BY_THREAD.get(thread))
                            && Stream.of(thread.getStackTrace())
                                    .anyMatch(frame -> frame.getClassName().equals(SENDER))) {
                        look(thread, call);
                    } else {
                        BY_THREAD.remove(thread, call);
                        call.end();
                    }
                }));
    }
}
