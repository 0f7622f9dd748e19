package dev.weir.stacks;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Http;
import dev.weir.testing.Local;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three nodes call one partner, whose own log is the judge. */
class PartnerIT {
    /** From a permit to the partner's log, on a small machine with four JVMs. */
    private static final long JITTER_MILLIS = 700;

    /** Quarkus has its REST client, whatever the kind. */
    private static Http.Answer call(int node, String client, String path) {
        int nodes = switch (client) {
            case "rest-group" -> 1;
            case "annotated" -> 2;
            default -> 3;
        };
        return List.of(Stack.values()).get(node % nodes).http().get("/call/" + client + "?url=" + Partner.url(path));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rest-client",
                "rest-template",
                "web-client",
                "jdk",
                "jdk-async",
                "annotated",
                "rest-group",
                "web-group"
            })
    void oneNodesAnswerPausesAllAndTheyGoOnAtThePolicysPace(String client) {
        String path = client.equals("annotated") ? "/other" : "/paced/orders";
        Partner.ARRIVED_MILLIS.clear();
        assertThat(Local.race(21, i -> call(i, client, path).body())).containsOnly("200");
        List<Long> steady = List.copyOf(Partner.ARRIVED_MILLIS);
        assertThat(steady.get(20) - steady.get(0)).isGreaterThan(2000 - JITTER_MILLIS);

        Partner.NEXT_STOP.set("2");
        assertThat(call(client.length(), client, path).body()).isEqualTo("429");
        Partner.ARRIVED_MILLIS.clear();
        assertThat(Local.race(15, i -> call(i, client, path).body())).containsOnly("200");
        List<Long> resumed = List.copyOf(Partner.ARRIVED_MILLIS);
        assertThat(resumed.get(0) - Partner.stoppedMillis).isGreaterThanOrEqualTo(2000);
        // Without the pace, ten would leave at once.
        assertThat(resumed.get(9) - Partner.stoppedMillis).isGreaterThanOrEqualTo(2000 + 850);
    }

    @Test
    void aCallThatCannotWaitIsA503UntilAnOperatorLiftsThePause() {
        Partner.NEXT_STOP.set("3600");
        assertThat(call(2, "quarkus", "/impatient").body()).isEqualTo("429");
        Local.await(
                "the pause is listed",
                ofSeconds(30),
                () -> Stack.TOMCAT
                        .operator()
                        .get("/ratelimit/api/bans?search=impatient")
                        .body()
                        .contains("\"paused\":true"));
        for (int node = 0; node < 3; node++) {
            Http.Answer refused = call(node, "web-client", "/impatient");
            assertThat(refused.status()).isEqualTo(503);
            assertThat(Integer.parseInt(refused.header("Retry-After"))).isBetween(240, 300);
            assertThat(refused.header("RateLimit")).isEmpty();
            assertThat(call(node, "web-client", "/elsewhere").body()).isEqualTo("200");
        }
        assertThat(Stack.QUARKUS.metric("ratelimit_pauses_total{policy=\"impatient\"}"))
                .isOne();
        Stack.TOMCAT.operator().form("/ratelimit/api/unban", "policy", "impatient", "id", "global");
        assertThat(call(0, "rest-client", "/impatient").body()).isEqualTo("200");
    }
}
