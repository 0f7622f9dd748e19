package dev.weir.testing;

import static java.util.Objects.requireNonNull;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports;
import java.util.concurrent.ThreadLocalRandom;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;

/** One Redis for all of a JVM's tests that leave it unharmed: a container where Docker runs, or else a process. */
public final class SharedRedis {
    public static final int PORT = start();
    public static final String URL = "redis://" + Local.HOST + ":" + PORT;
    public static final RedisCli CLI = new RedisCli(PORT);

    private SharedRedis() {}

    /** A namespace that no other test uses. */
    public static String namespace() {
        return "t" + Long.toHexString(ThreadLocalRandom.current().nextLong());
    }

    private static int start() {
        if (RedisProcess.isChosenByEnvironment()
                || !DockerClientFactory.instance().isDockerAvailable()) {
            return new RedisProcess().start().port;
        }
        int port = Local.freePort();
        GenericContainer<?> container = new GenericContainer<>("redis:7-alpine");
        container
                .withExposedPorts(6379)
                .withCreateContainerCmdModifier(command -> requireNonNull(command.getHostConfig())
                        .withPortBindings(
                                new PortBinding(Ports.Binding.bindIpAndPort(Local.HOST, port), ExposedPort.tcp(6379))));
        container.start();
        Runtime.getRuntime().addShutdownHook(new Thread(container::stop));
        return port;
    }
}
