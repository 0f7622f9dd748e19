package dev.weir;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.Consumer;

/** A clock that a test owns. It starts at an awkward moment, so far ahead that Redis expires no key by it. */
public final class TestClock implements InstantSource {
    private final Consumer<Instant> onChange;
    private volatile Instant now;

    public TestClock() {
        this(moment -> {});
    }

    public TestClock(Consumer<Instant> onChange) {
        this.onChange = onChange;
        set("2096-01-17T09:41:27.654321Z");
    }

    public void set(String moment) {
        now = Instant.parse(moment);
        onChange.accept(now);
    }

    public void advance(Duration by) {
        set(now.plus(by).toString());
    }

    @Override
    public Instant instant() {
        return now;
    }
}
