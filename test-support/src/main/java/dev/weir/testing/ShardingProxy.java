package dev.weir.testing;

import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A real twemproxy before three servers. It sends a script to the server of its first key, and checks nothing. */
public final class ShardingProxy implements AutoCloseable {
    public final List<RedisProcess> servers =
            Stream.generate(() -> new RedisProcess().start()).limit(3).toList();

    private final int port = Local.freePort();
    private final Process process;

    public ShardingProxy() {
        Path folder = Local.folder("twemproxy");
        Path settings = folder.resolve("twemproxy.yml");
        String listed = servers.stream()
                .map(server -> "    - " + Local.HOST + ":" + server.port + ":1\n")
                .collect(joining());
        Local.io(() -> Files.writeString(settings, """
                main:
                  listen: %s:%d
                  redis: true
                  hash: murmur
                  hash_tag: "{}"
                  servers:
                """.formatted(Local.HOST, port) + listed));
        ProcessBuilder command = new ProcessBuilder(
                "sh",
                "-c",
                "PATH=$PATH:/usr/sbin; exec nutcracker \"$@\"",
                "sh",
                "--conf-file=" + settings,
                "--stats-addr=" + Local.HOST,
                "--stats-port=" + Local.freePort(),
                "--output=" + folder.resolve("log"),
                "--pid-file=" + folder.resolve("pid"));
        process = Local.start(command, folder.resolve("output"));
        Local.await("twemproxy listens; see " + folder, Duration.ofSeconds(20), () -> {
            new RedisCli(port).close();
            return true;
        });
    }

    public String url() {
        return "redis://" + Local.HOST + ":" + port;
    }

    @Override
    public void close() {
        Local.kill(process);
        servers.forEach(RedisProcess::close);
    }
}
