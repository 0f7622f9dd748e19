package dev.weir.caller.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Fixtures;
import dev.weir.caller.Caller;
import dev.weir.caller.KeyResolver;
import dev.weir.config.internal.PolicySettings;
import dev.weir.config.internal.Settings;
import dev.weir.config.internal.SettingsReader;
import dev.weir.config.internal.Sources;
import dev.weir.http.internal.Rejection;
import dev.weir.internal.key.Network;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.PolicyMetrics;
import dev.weir.internal.support.Warnings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which calls a policy counts, under which caller, and which it turns away. */
class RuleTest {
    private static final Map<String, String> ANONYMOUS = Map.of("ip", "192.0.2.1");
    private static final Map<String, String> ANA = Map.of("ip", "192.0.2.1", "user", "ana", "claim:org", "ACME");

    private final Warnings warnings = new Warnings();
    private Rule rule;

    private void given(String... settings) {
        Stream<String> lines = Stream.concat(
                Stream.of("key.tenant=lower(claim:org)", "policy.p.rate=1/h"),
                Stream.of(settings).map(line -> "policy.p." + line));
        KeyResolver broken = new KeyResolver() {
            @Override
            public String name() {
                return "broken";
            }

            @Override
            public Optional<String> resolve(Caller caller) {
                caller.hasRole("auditor");
                throw new IllegalStateException("a resolver's own fault");
            }
        };
        Settings read = SettingsReader.read(
                Sources.of(Fixtures.settings(lines.toArray(String[]::new))).entries(), List.of(), Set.of("broken"));
        read.warnings().forEach(warnings::add);
        PolicySettings policy = read.policies().get(0);
        rule = new Rule(
                new CompiledPolicy(policy.definition(), new PolicyMetrics(), warnings),
                policy.callers(),
                Map.of("broken", broken),
                warnings);
    }

    /** The caller that is counted, "none", or the status with which the call ends. */
    private String counted(Map<String, String> request, Object... arguments) {
        try {
            Call call = new Call(
                    new FakeRequest(request),
                    arguments,
                    new ClientAddresses(List.of(), "X-Forwarded-For", 64, warnings));
            return Optional.ofNullable(rule.permitRequest(call, () -> 1, false))
                    .map(asked -> asked.caller.toString())
                    .orElse("none");
        } catch (RuntimeException e) {
            return Integer.toString(Rejection.causing(e).status());
        }
    }

    @ParameterizedTest
    @CsvSource({"address, enforce, ip=192.0.2.1", "skip, enforce, none", "Deny, enforce, 403", "deny, shadow, none"})
    void aMissingKeyIsHandledAsUnknownCallerSays(String choice, String mode, String anonymous) {
        given("key=user", "unknown-caller=" + choice, "mode=" + mode);
        assertThat(List.of(counted(ANA), counted(ANONYMOUS))).containsExactly("user=ana", anonymous);
        assertThat(warnings.list()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"address, ip=192.0.2.1", "skip, none", "deny, 503"})
    void aResolverThatThrowsIsWarnedOf(String choice, String result) {
        given("key=broken", "unknown-caller=" + choice);
        assertThat(counted(ANA)).isEqualTo(result);
        assertThat(warnings.list()).singleElement().asString().contains("\"p\"", "broken threw");
    }

    @ParameterizedTest
    @CsvSource({
        "exempt=tenant:Acme, none",
        "block=Tenant : acme, 403",
        "block=user:ana, 403",
        "block=tenant:other, user=ana"
    })
    void callersAreListedByAnyNamedKey(String setting, String ana) {
        given("key=user", setting);
        assertThat(List.of(counted(ANA), counted(ANONYMOUS))).containsExactly(ana, "ip=192.0.2.1");
    }

    @Test
    void blockBeatsExempt() {
        given("exempt=192.0.2.0/24", "block=user:ana");
        assertThat(List.of(counted(ANA), counted(ANONYMOUS))).containsExactly("403", "none");
        assertThat(rule.policy.metrics.total(PolicyMetrics.Outcome.REFUSED)).isEqualTo(1);
    }

    @Test
    void callsWithNoKeyAndNoAddressShareABudgetWithAWarning() {
        given("key=user");
        assertThat(counted(Map.of())).isEqualTo("ip=unknown");
        assertThat(warnings.list()).singleElement().asString().contains("\"p\"", "share one budget");
    }

    @ParameterizedTest
    @CsvSource({"skip, none", "deny, 403"})
    void aCallThatHasLostItsRequestIsWarnedOf(String choice, String result) {
        given("key=user", "unknown-caller=" + choice);
        assertThat(counted(Map.of())).isEqualTo(result);
        assertThat(warnings.list()).singleElement().asString().contains("\"p\"", "serves no request");
    }

    @Test
    void aKeyThatNoCallHasIsWarnedOfUntilOneHas() {
        given("key=attribute:tenant");
        IntStream.range(0, 99).forEach(i -> counted(ANA));
        assertThat(warnings.list()).isEmpty();
        counted(ANA);
        assertThat(warnings.list())
                .singleElement()
                .asString()
                .contains("attribute:tenant, which none of its first 100");
        counted(Map.of("attribute:tenant", "acme"));
        IntStream.range(0, 200).forEach(i -> counted(ANA));
        assertThat(warnings.list()).isEmpty();
    }

    @Test
    void aRoleThatWasNotTakenToAnotherThreadIsWarnedOf() {
        given("key=broken");
        Request copy = new RequestCopy(
                new FakeRequest(ANA), new RequestCopy.Wanted(Set.of(), Set.of(), "X-Forwarded-For", false, true));
        rule.permitRequest(
                new Call(copy, null, new ClientAddresses(List.of(), "X-Forwarded-For", 64, warnings)), () -> 1, false);
        assertThat(warnings.list()).singleElement().asString().contains("needs the role \"auditor\"");
    }

    @Test
    void aStageWithoutPathsIsWarnedOf() {
        given("stage=early");
        assertThat(warnings.list()).singleElement().asString().contains("\"p\" has a stage and no paths");
    }

    @Test
    void equalArraysAreOneCallerAndAnObjectWithoutTextIsWarnedOf() {
        given("key=arg:0");
        assertThat(counted(ANA, (Object) new byte[] {1, 2}))
                .isEqualTo(counted(ANA, (Object) new byte[] {1, 2}))
                .isNotEqualTo(counted(ANA, (Object) new byte[] {1, 3}));
        assertThat(warnings.list()).noneMatch(warning -> warning.contains("toString"));
        counted(ANA, new Object());
        assertThat(warnings.list()).anyMatch(warning -> warning.contains("arg:0 is a java.lang.Object"));
    }

    @Test
    void lowerFoldsWidthAndInvisibleSignsAndOnlyInALoginAccents() {
        given("key=lower(arg:0)");
        assertThat(Stream.of("ＪＯＳＥ", "jose\u00a0", "\tjo\u200bse\0", "jo\u00adse")
                        .map(name -> counted(ANA, name)))
                .containsOnly(counted(ANA, "jose"));
        assertThat(counted(ANA, "josé")).isNotEqualTo(counted(ANA, "jose"));

        given("key=lower(arg:0)", "refund-on=2xx");
        assertThat(counted(ANA, "Jøsé  Straße")).isEqualTo(counted(ANA, "jose strasse"));
        assertThat(counted(ANA, "कमल")).isNotEqualTo(counted(ANA, "कमाल"));
    }

    @Test
    void lowerFoldsACombiningAccentToo() {
        given("key=lower(user)");
        assertThat(counted(Map.of("user", "JOSE\u0301"))).isEqualTo(counted(Map.of("user", "jos\u00e9")));
    }

    @Test
    void clientsBehindNat64AreCountedByTheirOwnAddresses() {
        given();
        assertThat(Stream.of("64:ff9b::c000:201", "64:ff9b::192.0.2.2").map(peer -> counted(Map.of("ip", peer))))
                .containsExactly("ip=192.0.2.1", "ip=192.0.2.2");
    }

    @ParameterizedTest
    @CsvSource({
        "CloudFront-Viewer-Address, 2001:db8:1:2:3:4:5:6:46532, 2001:db8:1:2::/64",
        "CloudFront-Viewer-Address, 2001:db8::a:b:c:d:443, 2001:db8::/64",
        "CloudFront-Viewer-Address, 198.51.100.1:46532, 198.51.100.1",
        "X-Forwarded-For, 2001:db8:1:2::6:46532, 2001:db8:1:2::/64",
        "X-Forwarded-For, 2001:db8::a:b:c:d:443, 2001:db8:0:a::/64"
    })
    void aPortAfterAnIpv6AddressNeedsNoBrackets(String header, String value, String client) {
        Request request = new Request() {
            @Override
            public String peer() {
                return "10.0.0.1";
            }

            @Override
            public List<String> headerLines(String name) {
                return List.of(value);
            }
        };
        assertThat(new Call(request, null, new ClientAddresses(Network.parseAll("private"), header, 64, warnings))
                        .address())
                .contains(client);
    }
}
