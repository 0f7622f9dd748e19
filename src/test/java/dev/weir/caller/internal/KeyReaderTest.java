package dev.weir.caller.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weir.Fixtures;
import dev.weir.caller.Caller;
import dev.weir.caller.KeyResolver;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.key.KeyParser;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.PolicyDraft;
import dev.weir.internal.policy.PolicyMetrics;
import dev.weir.internal.support.Warnings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyReaderTest {
    record Credentials(String username, Map<String, String> more) {}

    private static final Map<String, String> REQUEST = Map.of(
            "ip",
            "192.0.2.1",
            "user",
            "Ana",
            "header:x-key",
            "hunter2",
            "header:x-blank",
            " ",
            "cookie:id",
            "hunter2",
            "claim:org",
            "acme",
            "attribute:department",
            "sales",
            "role",
            "admin");

    private final KeyParser keyParser =
            new KeyParser(Map.of("tenant", "claim:none|claim:org", "loop", "ip+loop"), "broken"::equals, 64);
    private final KeyResolver broken = new KeyResolver() {
        @Override
        public String name() {
            return "broken";
        }

        @Override
        public Optional<String> resolve(Caller caller) {
            throw new IllegalStateException("a resolver's own fault");
        }
    };

    private static Call call(Request request, Object... arguments) {
        return new Call(request, arguments, new ClientAddresses(List.of(), "X-Forwarded-For", 64, new Warnings()));
    }

    private String key(String expression, Call call) {
        PolicyDraft draft = new PolicyDraft("p");
        draft.rates(List.of());
        draft.key(keyParser.parse(expression));
        CallerSettings settings = new CallerSettings(
                null, null, CallerList.NONE, CallerList.NONE, CallerSettings.UnknownCaller.ADDRESS, PolicyRoutes.NONE);
        Warnings warnings = new Warnings();
        return new Rule(
                        new CompiledPolicy(draft.build(), new PolicyMetrics(), warnings),
                        settings,
                        Map.of("broken", broken),
                        warnings)
                .permitRequest(call, () -> 1, false)
                .caller
                .toString();
    }

    @ParameterizedTest
    @CsvSource({
        "global, global",
        "IP, ip=192.0.2.1",
        "user, user=Ana",
        "Lower ( user ), user=ana",
        "department, department=sales",
        "claim : org, claim:org=acme",
        "user+claim:org, claim:org=acme+user=Ana",
        "claim:none+ip|user, user=Ana",
        "lower(claim:none|user)+ip, ip=192.0.2.1+user=ana",
        "tenant, claim:org=acme",
        "header:X-Blank|user, user=Ana",
        "header:X-None, ip=192.0.2.1",
        "broken|user, user=Ana",
        "arg:5, ip=192.0.2.1"
    })
    void anExpressionNamesTheCaller(String expression, String key) {
        assertThat(key(expression, call(new FakeRequest(REQUEST)))).isEqualTo(key);
    }

    @Test
    void secretsAndLongValuesBecomeDigests() {
        Call call = call(new FakeRequest(REQUEST), new Credentials("hunter2", Map.of("pin", "hunter2")));
        assertThat(Stream.of("header:X-Key", "cookie:id", "arg:0.username", "arg:0.more.pin")
                        .map(expression -> key(expression, call)))
                .doesNotHaveDuplicates()
                .allMatch(key -> key.endsWith("=#" + CallerId.digest("hunter2")));
        assertThat(key("user", call(new FakeRequest(Map.of("user", "é".repeat(64))))))
                .contains("é");
        assertThat(key("user", call(new FakeRequest(Map.of("user", "é".repeat(5_000_000))))))
                .matches("user=#\\p{XDigit}{32}");
    }

    @Test
    void outsideARequestAllCallsShareOneKey() {
        assertThat(key("user", call(Request.NONE)))
                .isEqualTo(key("header:X", call(new FakeRequest(Map.of("ip", "unix:socket")))));
    }

    @Test
    void lowerFoldsEveryCaseOfAName() {
        assertThat(Stream.of("Straße", "STRASSE", "STRAẞE", " strasse\t")
                        .map(name -> key("lower(arg:0)", call(Request.NONE, name)))
                        .distinct())
                .hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        "usr, did you mean \"user\"",
        "heder:X-Key, did you mean \"header:X-Key\"",
        "header:, needs one name",
        "arg:first, a position",
        "upper(user), lower(...)",
        "lower(user, not closed",
        "user|, no key source",
        "loop, refers to itself"
    })
    void aWrongExpressionNamesItsFault(String expression, String fault) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> keyParser.parse(expression))
                .withMessageContaining(fault);
    }

    @ParameterizedTest
    @CsvSource({
        "192.0.2.0/24, true",
        "192.0.3.0/24, false",
        "USER: Ana, true",
        "user:ana, false",
        "'private, role:admin', true",
        "role:other, false"
    })
    void exemptionsCoverAddressesUsersAndRoles(String list, boolean exempt) {
        assertThat(CallerList.parse(list, keyParser)
                        .matcher(key -> new KeyReader(key, Map.of(), PolicyRoutes.NONE, "p", new Warnings()))
                        .test(call(new FakeRequest(REQUEST))))
                .isEqualTo(exempt);
    }

    @Test
    void anyTextGivesAnExpressionThatCanBeReadOrAClearError() {
        Random random = new Random(5);
        int parsed = 0;
        for (int i = 0; i < 30_000; i++) {
            String text = Fixtures.soup(
                    random, "ip", "user", "header:", "arg:", "0", ".", "x", "lower(", "(", ")", "+", "|", " ", "tenant",
                    "loop", ":");
            Throwable thrown = catchThrowable(() -> key(text, call(new FakeRequest(REQUEST), "argument")));
            parsed += thrown == null ? 1 : 0;
            assertThat(thrown == null
                            || (thrown.getClass() == IllegalArgumentException.class
                                    && thrown.getMessage().contains("expected a key")))
                    .as(text + ": " + thrown)
                    .isTrue();
        }
        assertThat(parsed).isGreaterThan(100);
    }

    @Test
    void distinctCallersNeverShareAKeyAndEachKeyIsPlainText() {
        Random random = new Random(6);
        String[] pieces = {
            "a", "+", "=", "user=", "claim:org=", "%2b", "%", "#", "{", "}", "\n", "\"", "<", "\ud800", "?"
        };
        Map<String, Map<String, String>> owners = new HashMap<>();
        for (int i = 0; i < 40_000; i++) {
            Map<String, String> values = new HashMap<>(Map.of(
                    "user", "a" + Fixtures.soup(random, pieces), "claim:org", "a" + Fixtures.soup(random, pieces)));
            values.remove(List.of("user", "claim:org", "").get(i % 3));
            String key = key("user+claim:org|user|claim:org", call(new FakeRequest(values)));
            assertThat(owners.computeIfAbsent(key, unused -> values)).isEqualTo(values);
            assertThat(key).doesNotContainPattern("[{}\\s\"<]");
            assertThat(CallerId.parse(key)).hasToString(key);
        }
    }
}
