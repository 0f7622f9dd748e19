package dev.weir.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.internal.key.CallerId;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CallersTest {
    /** Among so many, dozens of pairs share a 32-bit hash. */
    @Test
    void eachCallerKeepsANumberOfItsOwnAndItsId() {
        List<CallerId> all = IntStream.range(0, 500_000)
                .mapToObj(i -> CallerId.of("user", (i % 7 == 0 ? "Жанна " : "ann") + i, false))
                .toList();
        List<Integer> numbers = IntStream.range(0, all.size()).boxed().toList();
        Callers callers = new Callers();

        assertThat(all.stream().map(callers::numberOf).toList()).isEqualTo(numbers);
        assertThat(all.stream().map(callers::numberOf).toList()).isEqualTo(numbers);
        assertThat(numbers.stream().map(callers::idOf).toList())
                .isEqualTo(all.stream().map(CallerId::toString).toList());
    }
}
