package dev.weir.cdi;

import dev.weir.Decision;
import dev.weir.RateLimitListener;
import dev.weir.RateLimiter;
import dev.weir.Store;
import dev.weir.TestClock;
import dev.weir.caller.Caller;
import dev.weir.caller.KeyResolver;
import dev.weir.memory.InMemoryStore;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.Stereotype;
import jakarta.inject.Inject;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;

/** The beans of {@link WeldTest}. */
final class Beans {
    private Beans() {}

    @Stereotype
    @RateLimited(rate = "1/h")
    @Retention(RetentionPolicy.RUNTIME)
    @interface Scarce {}

    record Credentials(String username) {}

    @ApplicationScoped
    @RateLimited(rate = "2/h")
    static class Shop implements Function<String, String> {
        final AtomicInteger runs = new AtomicInteger();

        @RateLimited(rate = "unlimited")
        int runs() {
            return runs.get();
        }

        void browse() {}

        void browse(int page) {}

        @Override
        public String apply(String text) {
            return text;
        }

        @RateLimited
        void bare() {}

        @RateLimited(value = "shared", rate = "5/h")
        void one() {}

        @RateLimited(value = "Shared", cost = 2)
        void two() {}

        @RateLimited(rate = "3/h", key = "global")
        @RateLimited(rate = "1/h", key = "lower(arg:0.username)", message = "Später")
        void login(Credentials credentials) {}

        @RateLimited(rate = "5/h", costFrom = "arg:0")
        void send(Object items) {}

        @RateLimited(rate = "1/h")
        CompletionStage<Integer> later() {
            return CompletableFuture.completedFuture(runs.incrementAndGet());
        }

        @RateLimited(value = "outcome", rate = "1/h")
        Object outcome(Supplier<Object> result) {
            return result.get();
        }

        @RateLimited(rate = "1/h", key = "first-letter")
        void greet(String name) {}
    }

    @RateLimited(rate = "1/h")
    abstract static class Parent {}

    @ApplicationScoped
    @RateLimited(rate = "3/h")
    @RateLimited(rate = "4/d")
    static class Child extends Parent {
        void call() {}
    }

    @Scarce
    @ApplicationScoped
    static class Stereotyped {
        void call() {}
    }

    @ApplicationScoped
    static class Parts implements KeyResolver, RateLimitListener {
        static final TestClock CLOCK = new TestClock();

        final List<String> refusals = new CopyOnWriteArrayList<>();

        @Inject
        RateLimiter limiter;

        @Produces
        @ApplicationScoped
        static Store store() {
            return InMemoryStore.create(CLOCK);
        }

        List<String> refusals() {
            return refusals;
        }

        @Override
        public String name() {
            return "firstLetter";
        }

        @Override
        public Optional<String> resolve(Caller caller) {
            return caller.argument(0).map(name -> name.toString().substring(0, 1));
        }

        @Override
        public void onRefused(String policy, String caller, Decision decision) {
            refusals.add(caller + " " + limiter.peek(policy, "z").remaining());
        }
    }

    interface Contract {
        @RateLimited
        void promised();
    }

    @Dependent
    static class Wrong implements Contract {
        @Override
        public void promised() {}

        @RateLimited
        static void neverIntercepted() {}

        @RateLimited(rate = "5/mn")
        void badRate() {}

        @RateLimited("undefined")
        void noRate() {}

        @RateLimited(key = "arg:0.usernam", costFrom = "arg:1")
        void badArguments(Credentials credentials) {}

        @RateLimited(value = "twice", rate = "1/s")
        void first() {}

        @RateLimited(value = "twice", rate = "2/s")
        void second() {}
    }
}
