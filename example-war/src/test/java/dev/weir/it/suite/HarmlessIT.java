package dev.weir.it.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.it.probe.PlainServlet;
import dev.weir.it.probe.forms.Uploads;
import dev.weir.testing.Http;
import java.net.URL;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Weir leaves an application's forms as they were. This WAR counts in memory, without Redisson. */
class HarmlessIT extends ServerTest {
    @ArquillianResource
    URL url;

    @Deployment(testable = false)
    static WebArchive war() {
        return Wars.withoutRedisson("harmless", """
                ratelimit.policy.login.paths=/upload/login, /form/*
                ratelimit.policy.login.rate=1000/h
                ratelimit.policy.login.key=param:u
                ratelimit.policy.trial.paths=/upload/trial
                ratelimit.policy.trial.rate=1000/h
                ratelimit.policy.trial.key=param:u
                ratelimit.policy.trial.mode=shadow
                ratelimit.policy.once.paths=/once
                ratelimit.policy.once.rate=1/h
                """).addClasses(PlainServlet.class, Uploads.class);
    }

    private Http.Answer post(String path, String form) {
        return Wars.client(url)
                .with("Content-Type", "application/x-www-form-urlencoded")
                .send("POST", path, form);
    }

    @Test
    void itLimitsWithWeirsOwnJarAlone() {
        assertThat(Wars.client(url).statuses("/once", 2)).containsExactly(200, 429);
        assertThat(Wars.export(war()).toFile().length()).isLessThan(1_250_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 3_000_000})
    void aFormToAnotherPathIsNotTouched(int length) {
        assertThat(post("/upload/other", "a".repeat(length)).body()).isEqualTo(length + " untouched");
    }

    @RepeatedTest(10)
    void aFormThatWeirHasReadCanStillBeReadWithoutBlocking() {
        assertThat(post("/upload/login", "u=a&note=" + "a".repeat(100_000)).body())
                .isEqualTo("100009 wrapped");
        for (int length : new int[] {2 * 1024 * 1024 + 1, 3_000_000}) {
            assertThat(Wars.client(url).streamForm("/upload/trial", "a", length).body())
                    .isEqualTo(length + " wrapped");
        }
    }

    @Test
    void theContainersOwnLimitOnParametersApplies() {
        int limit = SERVER.equals("payara") ? 10_000 : 1000;
        IntFunction<String> form = count ->
                IntStream.range(1, count).mapToObj(i -> "&p" + i + "=1").collect(joining("", "u=a", ""));
        assertThat(post("/form/bytes", form.apply(limit)).status()).isEqualTo(200);
        assertThat(post("/form/bytes", form.apply(limit + 1)).status()).isEqualTo(400);
    }
}
