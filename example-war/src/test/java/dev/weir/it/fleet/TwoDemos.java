package dev.weir.it.fleet;

import static java.util.stream.Collectors.joining;

import dev.weir.it.Wars;
import dev.weir.testing.AppServer;
import dev.weir.testing.Http;
import dev.weir.testing.RedisProcess;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;

/** Two Tomcats with the example, on a Redis of their own that a test may freeze, and a browser. */
final class TwoDemos implements AutoCloseable {
    private static final String SETTINGS = """
            ratelimit.redis.timeout=1s
            ratelimit.trusted-proxies=127.0.0.1, ::1
            ratelimit.key.visitor=param:name
            ratelimit.policy.named.paths=/named
            ratelimit.policy.named.key=visitor|user
            ratelimit.policy.named.rate=0/h
            ratelimit.policy.strict.paths=/strict
            ratelimit.policy.strict.rate=1000/h
            ratelimit.policy.strict.on-store-failure=deny
            ratelimit.policy.trial.paths=/trial
            ratelimit.policy.trial.rate=1/h
            ratelimit.policy.trial.mode=shadow
            ratelimit.policy.crawlers.paths=/crawl
            ratelimit.policy.crawlers.rate=1/h
            ratelimit.policy.crawlers.ban=1h
            ratelimit.policy.bulk.paths=/bulk
            ratelimit.policy.bulk.key=user
            ratelimit.policy.bulk.plan=attribute:plan
            ratelimit.policy.bulk.cost=101
            ratelimit.policy.bulk.rate=1000/month
            ratelimit.policy.bulk.rate.pro=100000/month
            """;

    final RedisProcess redis = new RedisProcess().start();
    final AppServer first;
    final AppServer second;
    final Browser browser;

    TwoDemos() {
        String many = IntStream.range(0, 200)
                .mapToObj(
                        "ratelimit.policy.zone%1$03d.paths=/zone/%1$d\nratelimit.policy.zone%1$03d.rate=100/min\n"
                                ::formatted)
                .collect(joining());
        Path war = Wars.export(Wars.example("\nratelimit.redis.url=" + redis.url() + "\n" + SETTINGS + many));
        first = new AppServer("tomcat", war, Map.of());
        second = new AppServer("tomcat", war, Map.of());
        browser = new Browser();
        first.ready("/example.js");
        second.ready("/example.js");
    }

    static Http as(AppServer node, String user) {
        return node.http.with(
                "Cookie",
                node.http
                        .with("X-Forwarded-For", "192.0.2.250")
                        .form("/api/login", "username", user, "password", "demo")
                        .header("Set-Cookie")
                        .replaceFirst(";.*", ""));
    }

    @Override
    public void close() {
        first.close();
        second.close();
        browser.close();
        redis.close();
    }
}
