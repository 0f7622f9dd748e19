package dev.weir.runtime.internal;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weir.Decision;
import dev.weir.Fixtures;
import dev.weir.caller.Caller;
import dev.weir.caller.KeyResolver;
import dev.weir.caller.internal.Call;
import dev.weir.caller.internal.Request;
import dev.weir.caller.internal.Resolved;
import dev.weir.config.internal.Sources;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.testing.Local;
import dev.weir.testing.RedisCli;
import dev.weir.testing.RedisProcess;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where a caller's rates come from, on two nodes. */
class OwnLimitsTest {
    private static final CallerId ANA = CallerId.of("user", "ana", false);

    private final RedisProcess redis = new RedisProcess().start();
    private final List<Weir> nodes = new ArrayList<>();
    private final Map<String, String> contracts = new ConcurrentHashMap<>();
    private final AtomicInteger lookups = new AtomicInteger();

    private Weir node(String... more) {
        KeyResolver contract = new KeyResolver() {
            @Override
            public String name() {
                return "contract";
            }

            @Override
            public Optional<String> resolve(Caller caller) {
                lookups.incrementAndGet();
                return caller.user().map(contracts::get);
            }
        };
        Properties settings = Fixtures.settings(
                "redis.url=" + redis.url(),
                "redis.timeout=10s",
                "policy.api.key=user",
                "policy.api.rate=10/h",
                "policy.api.plan=attribute:plan",
                "policy.api.rate.pro=30/h",
                "policy.api.limits-from=Contract");
        settings.putAll(Fixtures.settings(more));
        nodes.add(Weir.start(
                Sources.of(settings),
                new Components() {
                    @Override
                    public <T> List<T> all(Class<T> type) {
                        return type == KeyResolver.class ? List.of(type.cast(contract)) : List.of();
                    }
                },
                List.of()));
        return nodes.get(nodes.size() - 1);
    }

    @AfterEach
    void stop() {
        nodes.forEach(Weir::stop);
        redis.close();
    }

    private static final class AnasRequest implements Request {
        private final Map<KeyResolver, Resolved> resolved = new HashMap<>();
        String user = "ana";
        String plan;

        @Override
        public String user() {
            return user;
        }

        @Override
        public Object attribute(String name) {
            return plan;
        }

        @Override
        public Map<KeyResolver, Resolved> resolved() {
            return resolved;
        }
    }

    /** The limit that a request meets, and what is then used of it. */
    private static String call(Weir node, Request request) {
        ActiveSettings active = node.settings.active();
        PermitRequest asked =
                active.rule("api").permitRequest(new Call(request, null, active.addresses), () -> 1, false);
        Decision.Limit limit =
                node.engine.admit(new PermitRequest[] {asked}).limits().get(0);
        return limit.used() + " of " + limit.rate().permits();
    }

    private static String call(Weir node, String plan) {
        AnasRequest request = new AnasRequest();
        request.plan = plan;
        return call(node, request);
    }

    @Test
    void theFirstSourceThatExistsGivesTheRatesAndUsageStays() {
        Weir one = node();
        Weir other = node();
        CompiledPolicy policy = one.engine.policy("api");
        assertThat(call(one, "free")).isEqualTo("1 of 10");
        one.settings.override(policy.id, new LiveOverride("20/h", "", 0, "operator"));
        assertThat(call(one, "free")).isEqualTo("2 of 20");
        assertThat(call(one, "pro")).isEqualTo("3 of 30");
        contracts.put("ana", "40/h");
        assertThat(List.of(call(one, "pro"), call(other, "pro"))).containsExactly("4 of 40", "5 of 40");
        one.callerOverrides.override(policy, ANA, new LiveOverride("50/h", "", 0, "operator"));
        assertThat(call(one, "pro")).isEqualTo("6 of 50");
        one.settings.override(policy.id, null);
        assertThat(List.of(call(one, "pro"), call(node(), "pro"))).containsExactly("7 of 50", "8 of 50");
        one.callerOverrides.override(policy, ANA, null);
        contracts.put("ana", "forty");
        assertThat(call(one, "pro")).isEqualTo("9 of 30");
        assertThat(one.engine.warnings().list()).singleElement().asString().contains("\"api\" was given \"forty\"");
    }

    @Test
    void aResolverRunsOnceARequestUnlessWhatItReadHasChanged() {
        Weir node = node("policy.api.plan=contract");
        contracts.put("bob", "40/h");
        AnasRequest request = new AnasRequest();
        assertThat(List.of(call(node, request), call(node, request))).containsExactly("1 of 10", "2 of 10");
        assertThat(lookups).hasValue(1);
        request.user = "bob";
        assertThat(call(node, request)).isEqualTo("1 of 40");
    }

    @ParameterizedTest
    @ValueSource(strings = {"header:X-Limit", "attribute:limits|param:limit", "cookie:limit", "user"})
    void aClientCannotChooseItsLimit(String source) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> node("policy.api.limits-from=" + source))
                .withMessageContaining("must not choose its own limit");
    }

    @Test
    void noticesThatCannotComeAreAnError() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> node("policy.other.rate=5/month", "policy.other.notify-at=80%"))
                .withMessageContaining("no RateLimitListener");
    }

    /**
     * The commands and bytes of one of a node's regular readings; the least of a few, since its own thread reads too.
     */
    private List<Long> trafficOfAReading(Weir node) {
        try (RedisCli cli = new RedisCli(redis.port)) {
            return Stream.generate(() -> {
                        cli.call("CONFIG", "RESETSTAT");
                        node.refreshOverrides();
                        String stats = cli.call("INFO", "stats");
                        return Stream.of("total_commands_processed", "total_net_input_bytes", "total_net_output_bytes")
                                .map(name -> Long.parseLong(stats.replaceFirst("(?s).*" + name + ":(\\d+).*", "$1")))
                                .toList();
                    })
                    .limit(5)
                    .min(Comparator.comparing(figures -> figures.get(0) + figures.get(1) + figures.get(2)))
                    .orElseThrow();
        }
    }

    @Test
    void tenThousandOverridesCostAnIdleNodeNothingAndANewOneArrivesInTime() {
        Weir idle = node();
        List<Long> withNone = trafficOfAReading(idle);
        Weir busy = node();
        CompiledPolicy policy = busy.engine.policy("api");
        for (int i = 0; i < 10_000; i++) {
            busy.callerOverrides.override(
                    policy, CallerId.of("user", "user" + i, false), new LiveOverride(i + "/h", "", 0, "operator"));
        }
        busy.callerOverrides.override(policy, ANA, new LiveOverride("50/h", "", 0, "operator"));
        Local.await(
                "it arrives",
                ofSeconds(5),
                () -> idle.limiter.peek("api", "ana").remaining() == 50);
        assertThat(idle.limiter.peek("api", "user9999").remaining()).isEqualTo(9999);
        nodes.remove(1).stop();
        assertThat(trafficOfAReading(idle)).isEqualTo(withNone);
    }
}
