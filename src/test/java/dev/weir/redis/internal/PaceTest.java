package dev.weir.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PaceTest {
    private static Pace withTrip(long micros) {
        RedisClock clock = new RedisClock();
        clock.observe(0, 0, micros * 1000);
        return new Pace(clock);
    }

    private static int watchesAmong(int loneCallers, Pace pace, boolean paying) {
        int watches = 0;
        for (int i = 0; i < loneCallers; i++) {
            if (pace.takesTurnToWatch()) {
                pace.watched(paying);
                watches++;
            }
        }
        return watches;
    }

    @ParameterizedTest
    @CsvSource({"50, 60, 2", "50, 1, 1", "400, 60, 4", "400, 1, 4", "50000, 1, 8"})
    void callsInFlightGrowWithTheTripAndACrowdOnANearRedisNeedsOne(long tripMicros, int decisions, int expected) {
        Pace pace = withTrip(tripMicros);
        pace.sent(60, decisions);
        assertThat(pace.mostInFlight()).isEqualTo(expected);
    }

    @Test
    void oneBatchWithoutACrowdBringsTheSecondCallBack() {
        Pace pace = withTrip(50);
        pace.sent(60, 1);
        pace.sent(1, 1);
        assertThat(pace.mostInFlight()).isEqualTo(2);
    }

    @Test
    void watchingInVainBecomesRareAndComesBackWhenItPays() {
        Pace pace = withTrip(50);
        assertThat(watchesAmong(100, pace, true)).isEqualTo(100);
        assertThat(watchesAmong(10_000, pace, false)).isBetween(10, 25);
        watchesAmong(1024, pace, true);
        assertThat(watchesAmong(100, pace, true)).isEqualTo(100);
    }
}
