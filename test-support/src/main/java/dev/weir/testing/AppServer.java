package dev.weir.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** A real server that runs one WAR at the root, started by {@code bin/serve}. */
public final class AppServer implements AutoCloseable {
    public final int port = Local.freePort();
    public final Http http = new Http("http://" + Local.HOST + ":" + port);
    /** The server's own folder. */
    public final Path base;

    private final Path log;
    private final Process process;

    /** Starts {@code tomcat}, {@code wildfly} or {@code payara}, with these environment variables. */
    public AppServer(String server, Path war, Map<String, String> environment) {
        this(server, war, environment, Local.folder("server"));
    }

    /** The same, in a folder that may already hold files of the test's own. */
    public AppServer(String server, Path war, Map<String, String> environment, Path base) {
        this.base = base;
        this.log = base.resolve("console.log");
        ProcessBuilder command = new ProcessBuilder(
                Local.project().resolve("bin/serve").toString(),
                server,
                war.toString(),
                Integer.toString(port),
                base.toString());
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        command.environment().putAll(environment);
        this.process = Local.start(command, log);
    }

    /** Waits until a path answers 200. */
    public AppServer ready(String path) {
        Local.await(
                "the server answers; see " + log,
                Duration.ofMinutes(3),
                () -> !process.isAlive() || http.get(path).status() == 200);
        if (!process.isAlive()) {
            throw new IllegalStateException("the server ended:\n" + log());
        }
        return this;
    }

    public String log() {
        return Local.io(() -> new String(Files.readAllBytes(log), UTF_8));
    }

    public long pid() {
        return process.pid();
    }

    @Override
    public void close() {
        Local.kill(process);
    }
}
