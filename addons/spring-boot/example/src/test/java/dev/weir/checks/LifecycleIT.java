package dev.weir.checks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Http;
import dev.weir.testing.Local;
import dev.weir.testing.RedisProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shop as a process: how it starts, restarts and ends. */
class LifecycleIT {
    private static final Path JAVA = Path.of(System.getProperty("java.home"), "bin");

    private final int port = Local.freePort();
    private final Http http = new Http("http://" + Local.HOST + ":" + port);
    private final RedisProcess redis = new RedisProcess().start();
    private Process shop;

    @TempDir
    Path folder;

    private void start(List<String> launch, String... settings) {
        shop = Local.start(
                new ProcessBuilder(Stream.of(
                                Stream.of(JAVA.resolve("java").toString(), "-XX:TieredStopAtLevel=1"),
                                launch.stream(),
                                Stream.of(
                                        "--server.port=" + port,
                                        "--spring.profiles.active=limits,fleet",
                                        "--spring.data.redis.url=" + redis.url(),
                                        "--ratelimit.redis.timeout=10s"),
                                Stream.of(settings))
                        .flatMap(part -> part)
                        .toList()),
                folder.resolve("log"));
        awaitStart(1);
    }

    private void awaitStart(int number) {
        Local.await(
                "the shop has started",
                Duration.ofMinutes(2),
                () -> !shop.isAlive() || log().split("Started ShopApplication", -1).length > number);
        assertThat(shop.isAlive()).as(log()).isTrue();
    }

    private String log() {
        return Local.io(() -> Files.readString(folder.resolve("log")));
    }

    @AfterEach
    void stop() {
        Local.kill(shop);
        redis.close();
    }

    private static String token() throws GeneralSecurityException {
        Base64.Encoder encoder = Base64.getUrlEncoder().withoutPadding();
        String signed = encoder.encodeToString("{\"alg\":\"HS256\"}".getBytes(UTF_8)) + "."
                + encoder.encodeToString("{\"sub\":\"ann\"}".getBytes(UTF_8));
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec("a-secret-for-this-example-and-nothing-else".getBytes(UTF_8), "HmacSHA256"));
        return signed + "." + encoder.encodeToString(mac.doFinal(signed.getBytes(UTF_8)));
    }

    @Test
    void thePackagedJarLimitsAndReleasesItsSlotsWhenItShutsDown() throws Exception {
        try (ServerSocket silentBank = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            start(
                    List.of("-jar", "target/shop.jar"),
                    "--shop.bank-url=http://" + Local.HOST + ":" + silentBank.getLocalPort(),
                    "--ratelimit.policy.bank.max-concurrent=1",
                    "--ratelimit.redis.lease=1h",
                    "--spring.lifecycle.timeout-per-shutdown-phase=1s");
            assertThat(http.statuses("/products/search?text=pot", 3)).containsExactly(200, 200, 429);
            Http partner = http.with("Authorization", "Bearer " + token());
            CompletableFuture<?> waiting = CompletableFuture.runAsync(() -> partner.get("/api/rates/usd"));
            Local.await(
                    "the call has its slot",
                    Duration.ofSeconds(20),
                    () -> redis.call("KEYS", "*:slots").contains("bank"));
            assertThat(waiting).isNotDone();

            shop.destroy();

            assertThat(shop.waitFor(1, TimeUnit.MINUTES)).isTrue();
            assertThat(log()).contains("Commencing graceful shutdown");
            assertThat(redis.call("KEYS", "*:slots")).doesNotContain("bank");
        }
    }

    @Test
    void aRestartUnderDevtoolsLeavesNothingOfWeirBehind() throws IOException {
        Local.run(
                "sh",
                "-c",
                "cd \"$1\" && \"$2\" xf \"$3\"",
                "-",
                folder.toString(),
                JAVA.resolve("jar").toString(),
                Path.of("target/shop.jar").toAbsolutePath().toString());
        Path classes = folder.resolve("BOOT-INF/classes");
        // Spring's caches hold old contexts softly, with and without Weir.
        start(
                List.of(
                        "-XX:SoftRefLRUPolicyMSPerMB=0",
                        "-cp",
                        classes + ":" + folder.resolve("BOOT-INF/lib/*") + ":target/devtools/*",
                        "dev.weir.shop.ShopApplication"),
                "--spring.devtools.livereload.enabled=false",
                "--spring.devtools.restart.poll-interval=200ms",
                "--spring.devtools.restart.quiet-period=100ms");
        for (int restart = 1; restart <= 3; restart++) {
            assertThat(http.get("/products").header("RateLimit")).contains("r=" + (10 - restart));
            Files.writeString(classes.resolve("changed-" + restart + ".txt"), "");
            awaitStart(restart + 1);
        }

        assertThat(http.statuses("/products/search?text=pot", 3)).containsExactly(200, 200, 429);
        assertThat(jcmd("Thread.print")).containsOnlyOnce("\"weir-chores\"").containsOnlyOnce("\"weir-redis-keeper\"");
        jcmd("GC.run");
        assertThat(jcmd("GC.class_histogram"))
                .containsPattern("(?m)^ *\\d+: +1 +\\d+ +dev.weir.runtime.internal.Weir$");
        assertThat(log()).doesNotContain("memory leak", "Weir:");
    }

    private String jcmd(String command) {
        return Local.run(JAVA.resolve("jcmd").toString(), Long.toString(shop.pid()), command);
    }
}
