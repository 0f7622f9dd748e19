package dev.weir.it.probe.wrong;

import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.ApplicationScoped;

/** Annotations that no bean has. */
public final class Lost {
    public interface Promise {
        @RateLimited(rate = "1/h")
        void promised();
    }

    public abstract static class Base implements Promise {}

    @ApplicationScoped
    public static class Child extends Base {
        @Override
        public void promised() {}
    }

    private Lost() {}
}
