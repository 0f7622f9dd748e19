package dev.weir.admin.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.internal.account.PolicyCaller;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TopRefusedTest {
    @Test
    void aFloodOfOneOffCallersStaysBoundedAndLeavesTheWorstOnTop() {
        TopRefused top = new TopRefused();
        IntStream.range(0, 50_000)
                .forEach(i -> top.add(PolicyCaller.parse("p:key=" + (i % 100 == 0 ? "worst" : "caller" + i)), 1));
        assertThat(top.rows().count()).isLessThanOrEqualTo(TopRefused.CAPACITY);
        assertThat(top.rows().limit(1).map(row -> row.who().caller() + " " + row.refusals()))
                .containsExactly("key=worst 500");
    }
}
