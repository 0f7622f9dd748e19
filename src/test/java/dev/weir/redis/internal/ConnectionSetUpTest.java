package dev.weir.redis.internal;

import static dev.weir.Fixtures.admitted;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.FaultyProxy;
import dev.weir.testing.Local;
import dev.weir.testing.RedisCli;
import dev.weir.testing.RedisFleet;
import dev.weir.testing.RedisProcess;
import dev.weir.testing.SharedRedis;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ways to reach Redis that work, and wrong ones that are named as wrong. */
class ConnectionSetUpTest extends FaultFixture {
    @Test
    void aFailoverBehindAFixedAddressIsFollowed() {
        RedisProcess master = keep(new RedisProcess()).start();
        RedisProcess replica = keep(new RedisProcess("replicaof " + Local.HOST + " " + master.port))
                .start();
        FaultyProxy service = keep(new FaultyProxy(master.port));
        connect(Connector.toUrl(service.url()));
        admitted(limiter, "local", "ana", 2);
        Local.await(
                "the replica is in step",
                ofSeconds(20),
                () -> master.call("INFO", "replication").contains("state=online"));
        master.call("FAILOVER");
        Local.await(
                "the roles have changed",
                ofSeconds(20),
                () -> master.call("INFO", "replication").matches("(?s).*role:slave.*no-failover.*"));
        assertThat(limiter.tryAcquire("local", "bob").degraded()).isTrue();
        Local.sleep(ofMillis(500));
        service.forwardTo(replica.port);
        assertSharedAgain("failover behind a fixed address");
        assertThat(admitted(limiter, "local", "ana", 3)).isEqualTo(1);
        assertThat(replica.call("KEYS", "*")).contains("ana");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "user default on nopass ~* +@all -script",
                "user default on nopass ~* +@all -script -evalsha",
                "rename-command SCRIPT \"\""
            })
    void evalAloneIsEnough(String configuration) {
        connectTo(configuration);
        assertExact();
    }

    @Test
    void aPlainUrlToATlsPortNamesTls() {
        String yaml = keep(RedisFleet.tls()).yaml();
        assertSetUpFault(
                Connector.toUrl(yaml.replaceFirst("(?s).*rediss(://[^\"]+).*", "redis$1")), "speaks TLS", "rediss://");
    }

    @Test
    void aTlsUrlToAPlainPortNamesTls() {
        assertSetUpFault(Connector.toUrl(SharedRedis.URL.replace("redis:", "rediss:")), "does not speak TLS");
    }

    @Test
    void aCertificateThatIsNotTrustedIsNamed() {
        assertSetUpFault(
                Connector.toUrl(keep(RedisFleet.tls()).yaml().replaceFirst("(?s).*(rediss://[^\"]+).*", "$1")),
                "Trust the server's certificate");
    }

    @Test
    void aUserWithAnEmptyPasswordSignsInAsThatUser() {
        RedisProcess redis =
                keep(new RedisProcess("user app on nopass ~* +@all")).start();
        connect(Connector.toUrl(redis.url().replace("//", "//app:@")));
        assertExact();
        assertThat(redis.call("CLIENT", "LIST")).contains("user=app");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            requirepass s3cret                      |     | the password
            databases 2                             | /5  | Name a database
            user default on nopass ~* +@all -time   |     | permissions that Weir's manual lists
            user default on nopass ~other:* +@all   |     | permissions that Weir's manual lists
            """)
    void aServerThatTurnsWeirDownIsNamedWithTheCure(String configuration, String path, String cure) {
        assertSetUpFault(
                Connector.toUrl(keep(new RedisProcess(configuration)).start().url() + requireNonNullElse(path, "")),
                cure);
    }

    @Test
    void aWarningAboutTheConnectionGoesWhenItIsCured() {
        RedisProcess redis = connectTo();
        redis.call("ACL", "SETUSER", "default", "-time");
        assertThat(limiter.tryAcquire("local", "bob").degraded()).isTrue();
        assertThat(health.warnings.list()).singleElement().asString().contains("set up wrongly");
        redis.call("ACL", "SETUSER", "default", "+time");
        assertSharedAgain("permission");
        Local.await(
                "the list is empty", ofSeconds(5), () -> health.warnings.list().isEmpty());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "singleServerConfig:\n  address: URL\ncodec: !<org.redisson.codec.Kryo5Codec> {}\ntransportMode: \"EPOLL\"\n",
                "\uFEFFcodec: !<org.redisson.codec.CompositeCodec>\r\n  class: x\r\nsingleServerConfig:\r\n  address: \"URL\" # or ${NOT_SET}\r\n",
                "replicatedServersConfig:\n  nodeAddresses: [\"URL\"]\n",
                "masterSlaveServersConfig:\n  masterAddress: \"URL\"\n"
            })
    void aUsualRedissonFileWorksOnFewConnections(String yaml) {
        RedisProcess redis = keep(new RedisProcess()).start();
        connect(Connector.toYaml(yaml.replace("URL", redis.url()), "redisson.yaml"));
        assertExact();
        assertThat(keep(new RedisCli(redis.port)).otherClients()).isLessThanOrEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            address: “redis://:hunter2@127.0.0.1:PORT”                      | typographic quotes
            address: 127.0.0.1:PORT                                        | has no scheme
            address: redis://127.0.0.1                                     | has no port
            database: 0                                                    | names no address
            {address: "redis://127.0.0.1:PORT", password: "${REDIS_PW_X}"} | ${REDIS_PW_X} is not set
            """)
    void aFaultInTheRedissonFileIsNamedWithTheFile(String section, String cause) {
        RedisProcess redis = keep(new RedisProcess("requirepass right")).start();
        assertSetUpFault(
                Connector.toYaml(
                        "singleServerConfig:\n  " + section.replace("PORT", "" + redis.port), "/etc/app/redisson.yaml"),
                "\"/etc/app/redisson.yaml\"",
                cause);
        assertThat(log.containing("hunter2")).isEmpty();
    }
}
