package dev.weir.testing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real server that a test can kill, freeze and restart. {@code WEIR_REDIS_SERVER} names another program to run. */
public final class RedisProcess implements AutoCloseable {
    public final int port = Local.freePort();

    private final Path folder = Local.folder("redis");
    private final List<String> options;
    private @Nullable Process process;

    /** Prepares a server with these further lines in its configuration; {@link #start} runs it. */
    public RedisProcess(String... configuration) {
        boolean sentinel = Stream.of(configuration).anyMatch(line -> line.startsWith("sentinel"));
        this.options = sentinel ? List.of("--sentinel") : List.of();
        List<String> lines = new ArrayList<>(List.of("bind " + Local.HOST, "port " + port, "dir \"" + folder + "\""));
        lines.addAll(sentinel ? List.of() : List.of("save \"\"", "repl-diskless-sync-delay 0"));
        lines.addAll(List.of(configuration));
        Local.io(() -> Files.write(folder.resolve("redis.conf"), lines));
    }

    static boolean isChosenByEnvironment() {
        return System.getenv("WEIR_REDIS_SERVER") != null;
    }

    public RedisProcess start() {
        List<String> command = new ArrayList<>(List.of(
                requireNonNullElse(System.getenv("WEIR_REDIS_SERVER"), "redis-server"),
                folder.resolve("redis.conf").toString()));
        command.addAll(options);
        process = Local.start(new ProcessBuilder(command), folder.resolve("log"));
        Local.await("Redis listens; see " + folder, Duration.ofSeconds(20), () -> {
            new RedisCli(port).close();
            return true;
        });
        return this;
    }

    public String url() {
        return "redis://" + Local.HOST + ":" + port;
    }

    public String call(Object... command) {
        try (RedisCli cli = new RedisCli(port)) {
            return cli.call(command);
        }
    }

    public void freeze() {
        Local.signal(requireNonNull(process), "STOP");
    }

    public void thaw() {
        Local.signal(requireNonNull(process), "CONT");
    }

    public void kill() {
        if (process != null) {
            Local.kill(process);
        }
    }

    @Override
    public void close() {
        kill();
    }
}
