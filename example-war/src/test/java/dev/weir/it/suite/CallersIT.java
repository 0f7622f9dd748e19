package dev.weir.it.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.it.probe.cache.CacheProviderList;
import dev.weir.it.probe.signin.OrdersApi;
import dev.weir.it.probe.signin.OwnLogins;
import dev.weir.it.probe.signin.Passwords;
import dev.weir.testing.Http;
import java.io.File;
import java.net.URL;
import java.util.List;
import java.util.stream.Stream;
import javax.cache.Caching;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** Keys and costs that come from a request's path, and plans that come from roles. */
class CallersIT extends ServerTest {
    @ArquillianResource
    URL url;

    @Deployment(testable = false)
    static WebArchive war() {
        return Wars.withBeans(Wars.plain("callers", """
                ratelimit.usage.path=/page/usage
                ratelimit.policy.tenant.paths=/tenants/<id>/*
                ratelimit.policy.tenant.key=path:id
                ratelimit.policy.tenant.rate=12/h
                ratelimit.policy.tenant.costs=POST /tenants/{id}/export=10, /tenants/{id}/export=0, /tenants/{id}/search/*=2
                ratelimit.policy.routes.paths=/api/*
                ratelimit.policy.routes.exclude-paths=/api/orders/{id}/pdf
                ratelimit.policy.routes.key=ip+route
                ratelimit.policy.routes.rate=2/h
                ratelimit.policy.plans.paths=/page/plans
                ratelimit.policy.plans.key=user
                ratelimit.policy.plans.plan=role
                ratelimit.policy.plans.rate=1/h
                ratelimit.policy.plans.rate.basic=2/h
                ratelimit.policy.plans.rate.pro-team=9/h
                ratelimit.policy.m.paths=/page/two-rates
                ratelimit.policy.m.rate=1/h, 5/day
                ratelimit.policy.proxied.paths=/page/proxied
                ratelimit.policy.proxied.rate=2/h
                ratelimit.policy.late.paths=/page/late-error
                ratelimit.policy.late.rate=2/h
                ratelimit.policy.late.max-concurrent=9
                ratelimit.policy.late.refund-on=5xx
                ratelimit.policy.moved.paths=/page/late-redirect
                ratelimit.policy.moved.rate=2/h
                ratelimit.policy.moved.max-concurrent=9
                ratelimit.policy.moved.refund-on=301, 302
                ratelimit.policy.geocoder.rate=2/s
                ratelimit.policy.partner.rate=2/s
                ratelimit.policy.partner.key=user
                ratelimit.policy.partner.max-wait=3s
                ratelimit.policy.mail.rate=9/day
                ratelimit.policy.mail.key=user
                """)
                .addClasses(Passwords.class, OwnLogins.class, OrdersApi.class, CacheProviderList.class)
                .addAsLibrary(new File(Caching.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .getPath())));
    }

    private List<Integer> statuses(String... paths) {
        return Stream.of(paths).map(path -> Wars.client(url).get(path).status()).toList();
    }

    @Test
    void eachTenantHasItsBudgetAndEachRouteItsCost() {
        Http http = Wars.client(url);
        assertThat(http.send("POST", "/tenants/acme/export", "").header("RateLimit"))
                .contains("r=2;");
        assertThat(http.get("/tenants/acme/export").header("RateLimit")).contains("r=2;");
        assertThat(statuses("/tenants/%61cme;x=1/search/a", "/tenants/acme/orders", "/tenants/globex/orders"))
                .containsExactly(200, 429, 200);
    }

    @Test
    void eachEndpointHasABudgetAndMadeUpPathsShareOne() {
        assertThat(statuses("/api/orders/1", "/api/orders/2", "/api/orders/3", "/api/orders/latest"))
                .containsExactly(200, 200, 429, 200);
        assertThat(Wars.client(url).send("HEAD", "/api/orders/4", "").status()).isEqualTo(429);
        assertThat(Wars.client(url).send("DELETE", "/api/orders/4", "").status())
                .isEqualTo(200);
        assertThat(statuses("/api/a", "/api/b/c", "/api/d")).containsExactly(404, 404, 429);
    }

    @Test
    void anAnnotationReadsAVariableOfItsOwnRoute() {
        assertThat(statuses("/api/orders/1/pdf", "/api/orders/2/pdf", "/api/orders/1/pdf"))
                .containsExactly(200, 200, 429);
    }

    @Test
    void theMostGenerousPlanAmongTheRolesApplies() {
        Http http = Wars.client(url).with("X-User", "ann");
        assertThat(Stream.of(
                                http,
                                http.with("X-Role", "basic"),
                                http.with("X-Role", "basic").with("X-Role", "PRO_TEAM"))
                        .map(client -> client.get("/page/plans").header("RateLimit-Policy")))
                .containsExactly("\"plans\";q=1;w=3600", "\"plans\";q=2;w=3600", "\"plans\";q=9;w=3600");
    }

    @Test
    void aRefusalsBodyHasTheNamesOfItsHeaders() {
        Wars.client(url).get("/page/two-rates");
        Http.Answer refusal = Wars.client(url).get("/page/two-rates");
        assertThat(refusal.header("RateLimit")).startsWith("\"m-1h\";r=0");
        assertThat(refusal.body()).contains("\"violated-policies\":[\"m-1h\"]");
    }

    @Test
    void wrongTokensFromBehindAProxyDoNotShutEveryoneOut() {
        Http first = Wars.client(url).with("X-Real-Client", "203.0.113.1");
        assertThat(first.get("/page/proxied").status()).isEqualTo(200);
        assertThat(first.with("X-Wrong-Token", "1").statuses("/page/proxied", 4))
                .containsOnly(401);
        assertThat(Wars.client(url).with("X-Real-Client", "203.0.113.2").statuses("/page/proxied", 3))
                .containsExactly(200, 200, 429);
    }

    @Test
    void aCustomerIsNotShownWhatOnlyPacesOutgoingCalls() {
        assertThat(Wars.client(url).with("X-User", "bob").get("/page/usage").body())
                .contains("\"plans\"", "\"mail\"")
                .doesNotContain("geocoder", "partner");
    }

    @Test
    void redissonsJarIsNoCacheProviderOfTheApplication() {
        assertThat(Wars.client(url).get("/providers").body()).startsWith("[").doesNotContain("redisson");
    }

    @Test
    void anErrorThatComesAfterA200HasGoneOutEarnsNoRefund() {
        assertThat(Wars.client(url).statuses("/page/late-error", 3)).containsExactly(200, 200, 429);
    }

    @Test
    void norDoesARedirectThatComesTooLate() {
        assertThat(Wars.client(url).statuses("/page/late-redirect", 3)).containsExactly(200, 200, 429);
    }
}
