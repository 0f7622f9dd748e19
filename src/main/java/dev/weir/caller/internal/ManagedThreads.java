package dev.weir.caller.internal;

import jakarta.enterprise.concurrent.spi.ThreadContextProvider;
import jakarta.enterprise.concurrent.spi.ThreadContextRestorer;
import jakarta.enterprise.concurrent.spi.ThreadContextSnapshot;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Has Jakarta Concurrency take the caller along to managed executors and {@code @Asynchronous} methods. */
public final class ManagedThreads implements ThreadContextProvider {
    /** A server may serialize a contextual proxy, and a request does not outlive its JVM. */
    private static final class Snapshot implements ThreadContextSnapshot, Serializable {
        private static final long serialVersionUID = 1L;
        private final transient @Nullable Request request;

        Snapshot(@Nullable Request request) {
            this.request = request;
        }

        @Override
        public ThreadContextRestorer begin() {
            return CurrentRequest.enter(request)::close;
        }
    }

    public ManagedThreads() {}

    @Override
    public ThreadContextSnapshot currentContext(Map<String, String> properties) {
        return new Snapshot(CurrentRequest.carried());
    }

    @Override
    public ThreadContextSnapshot clearedContext(Map<String, String> properties) {
        return new Snapshot(null);
    }

    @Override
    public String getThreadContextType() {
        return "WeirCaller";
    }
}
