package dev.weir.spring;

import java.time.Duration;

/**
 * Controls the limits from a test. Inject it into any test that starts Spring with the starter, a {@code @WebMvcTest} too.
 * It works on limits that are counted in memory, as they always are in such a slice.
 */
public interface TestLimits {
    /**
     * Forgets all usage and bans, and puts the clock back. That also happens before each test.
     *
     * @throws IllegalStateException if the limits are counted in Redis, or in a {@code Store} bean
     */
    void reset();

    /**
     * Moves the clock that the limits count by. It keeps running.
     *
     * @param time how far ahead
     * @throws IllegalStateException if the limits are counted in Redis, or in a {@code Store} bean
     */
    void advance(Duration time);
}
