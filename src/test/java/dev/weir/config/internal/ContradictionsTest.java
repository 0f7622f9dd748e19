package dev.weir.config.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weir.Fixtures;
import dev.weir.testing.Login;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContradictionsTest {
    private static Settings read(String lines) {
        String[] settings = ("admin.role=operator;policy.p.rate=5/h;" + lines).split(";", -1);
        return SettingsReader.read(Sources.of(Fixtures.settings(settings)).entries(), List.of(), Set.of())
                .checked();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " -> ", textBlock = """
            policy.p.paths=/tenants/{id}/*;policy.p.key=param:id -> write path:id
            policy.p.paths=/tenants/:id;policy.p.key=lower(param:id)|ip -> write path:id
            policy.p.paths=/tenants/*;policy.p.key=path:id -> none of its paths has a {id}
            policy.p.paths=/*;policy.p.key=arg:0 -> has no arguments
            policy.p.paths=/*;policy.p.rate.pro=9/h -> no "plan" setting
            policy.p.paths=/ratelimit/* -> only a policy with stage=early
            policy.p.notify-at=80% -> needs a calendar or a fixed window
            policy.p.paths=/api/*;policy.p.costs=/export=10 -> outside the policy's paths
            policy.p.costs=/export -> has no cost
            policy.p.costs=/export=-1 -> ratelimit.policy.p.costs
            policy.p.paths=/orders/[0-9]+ -> is a regular expression
            policy.p.paths=/orders/<id -> not a whole segment
            policy.p.key=role -> write key=user and plan=role
            policy.p.plan=role -> needs a plan for each role
            """)
    void whatCannotWorkIsAnErrorWithItsCure(String lines, String cure) {
        assertThatIllegalArgumentException().isThrownBy(() -> read(lines)).withMessageContaining(cure);
    }

    @Test
    void aPolicyThatIsOffStopsNothing() {
        assertThat(read("enabled=false;policy.p.paths=/*;policy.p.key=arg:0").policiesInForce())
                .isEmpty();
    }

    @Test
    void theLoginRecipeDrawsNoWarning() {
        Settings settings = SettingsReader.read(
                Sources.of(Fixtures.load(Login.recipe("a", "POST /login", "lower(param:username)")
                                + Login.recipe("b", "/*", "basic")))
                        .entries(),
                List.of(),
                Set.of());
        assertThat(settings.checked().warnings()).isEmpty();
    }

    @Test
    void anApplicationsOwnKeyWinsOverANewerBuiltInOne() {
        assertThat(read("key.role=attribute:role;policy.p.key=role")
                        .policies()
                        .get(0)
                        .definition()
                        .key())
                .hasToString("attribute:role");
    }
}
