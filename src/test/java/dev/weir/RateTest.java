package dev.weir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weir.internal.policy.RateSyntax;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RateTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "100/min|100/min",
                " 100 PER Minute |100/min",
                "100/m|100/min",
                "100/M|100/min",
                "10r/s|10/s",
                "5/PT5M|5/5min",
                "10_000/day|10000/d",
                "5 requests every 2 hours|5/2h",
                "100\u00a0/\u00a0hr|100/h",
                "3 a week|3/7d",
                "7/P1W|7/7d",
                "9/1h30m|9/90min",
                "9/1.5s|9/1500ms",
                "1/P1M|1/month",
                "0/s|0/s",
                "1000000000000/366d|1000000000000/366d",
                "5/s Burst=20|5/s burst 20",
                "20/s burst 50,1000/h;9/Month,|20/s burst 50, 1000/h, 9/month",
                "Unlimited|unlimited"
            })
    void isReadAsPeopleTypeIt(String typed, String clean) {
        assertThat(RateSyntax.format(RateSyntax.parse(typed))).isEqualTo(clean);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1,000/day|ambiguous",
                "1.000/day|ambiguous",
                "1 000/day|ambiguous",
                "5/s burst 1,000|ambiguous",
                "5/s burst 1,000/h|ambiguous",
                "5/mn|did you mean \"min\"",
                "5/60|unit",
                "-1/s|expected a rate",
                "five/s|expected a rate",
                "5/0s|1 ms",
                "5/367d|366 days",
                "1000000000001/s|10^12",
                "99999999999999999999999/s|10^12",
                "5/0.5ms|whole milliseconds",
                "5/month burst 2|takes no burst",
                "5/s burst 0|at least 1",
                "5/s # five|in a rate",
                "5/2months|no known unit",
                "1/s,1/2s,1/3s,1/4s,1/5s,1/6s,1/7s,1/8s,1/9s|at most 8",
                "1/min, 2/60s|keep one"
            })
    void isRefusedWithItsCause(String typed, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Policy.named("p").rate(typed).build())
                .withMessageContaining(cause);
    }

    @Test
    void anyTextGivesRatesThatReadBackOrAClearError() {
        Random random = new Random(1);
        int parsed = 0;
        for (int i = 0; i < 30_000; i++) {
            String text = (i % 2 == 0 ? "7/" : "")
                    + Fixtures.soup(
                            random,
                            "1",
                            "0",
                            "99999999999",
                            "/",
                            "s",
                            "min",
                            "month",
                            " ",
                            " per ",
                            " burst ",
                            ",",
                            ".",
                            "_",
                            "PT",
                            "P",
                            "D",
                            "-");
            Throwable thrown = catchThrowable(() -> RateSyntax.parse(text));
            if (thrown == null) {
                parsed++;
                assertThat(RateSyntax.parse(RateSyntax.format(RateSyntax.parse(text))))
                        .as(text)
                        .isEqualTo(RateSyntax.parse(text));
            } else {
                assertThat(thrown)
                        .as(text)
                        .isExactlyInstanceOf(IllegalArgumentException.class)
                        .message()
                        .isNotBlank();
            }
        }
        assertThat(parsed).isGreaterThan(100);
    }
}
