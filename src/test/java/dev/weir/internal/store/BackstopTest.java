package dev.weir.internal.store;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BackstopTest {
    @Test
    void aFutureThatNeverCompletesIsEndedAndReportedOnce() {
        Backstop backstop = new Backstop(ofSeconds(2));
        CompletableFuture<String> lost = backstop.guard(new CompletableFuture<>(), () -> "instead");
        CompletableFuture<String> answered = backstop.guard(new CompletableFuture<>(), () -> "instead");
        answered.complete("answer");
        assertThat(Stream.generate(backstop::countSecond).limit(4)).containsExactly(false, false, true, false);
        assertThat(lost).isCompletedWithValue("instead");
        assertThat(answered).isCompletedWithValue("answer");
    }
}
