package dev.weir.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Ports, folders, commands and waiting on this machine. */
public final class Local {
    public static final String HOST = "127.0.0.1";

    private static final int PORTS_OF_A_JVM = 500;

    /** The first of this JVM's ports. It stays bound, so that a JVM beside this one takes other ports. */
    private static final ServerSocket CLAIM = claimPorts();

    private static final AtomicInteger PORTS_GIVEN = new AtomicInteger();

    private Local() {}

    /** Below the range that the system gives to outgoing connections, and low enough for a Cluster's bus port. */
    private static ServerSocket claimPorts() {
        for (int port = 12_000; port < 22_000; port += PORTS_OF_A_JVM) {
            try {
                return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
            } catch (IOException taken) {
                // Try the next.
            }
        }
        throw new IllegalStateException("other JVMs have claimed all ports");
    }

    public static int freePort() {
        for (int tries = 0; tries < PORTS_OF_A_JVM; tries++) {
            int port = CLAIM.getLocalPort() + 1 + PORTS_GIVEN.getAndIncrement() % (PORTS_OF_A_JVM - 1);
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException taken) {
                // Try the next.
            }
        }
        throw new IllegalStateException("this JVM's ports are all in use");
    }

    /** A new folder under the module's {@code target}. */
    public static Path folder(String prefix) {
        return io(() -> Files.createTempDirectory(
                Files.createDirectories(Path.of("target", "scratch").toAbsolutePath()), prefix));
    }

    /** The root of the checkout. */
    public static Path project() {
        return Stream.iterate(Path.of("").toAbsolutePath(), Objects::nonNull, Path::getParent)
                .filter(folder -> Files.exists(folder.resolve("mvnw")))
                .findFirst()
                .orElseThrow();
    }

    /** Runs a command and returns what it printed; throws if it fails. */
    public static String run(String... command) {
        return io(() -> {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            process.getOutputStream().close();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.waitFor() != 0) {
                throw new IllegalStateException(String.join(" ", command) + " failed:\n" + output);
            }
            return output;
        });
    }

    /** Starts a process that logs to a file and ends with this JVM at the latest. */
    public static Process start(ProcessBuilder command, Path log) {
        Process process = io(() -> command.redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start());
        Runtime.getRuntime().addShutdownHook(new Thread(() -> kill(process)));
        return process;
    }

    public static void signal(Process process, String name) {
        run("sh", "-c", "kill -" + name + " " + process.pid());
    }

    public static void kill(Process process) {
        if (process.isAlive()) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            io(() -> process.destroyForcibly().waitFor());
        }
    }

    /** Polls until a condition holds, and tells how long that took. A condition that throws does not hold yet. */
    public static Duration await(String what, Duration patience, Callable<Boolean> condition) {
        long start = System.nanoTime();
        Exception last = null;
        do {
            try {
                if (condition.call()) {
                    return Duration.ofNanos(System.nanoTime() - start);
                }
            } catch (Exception e) {
                last = e;
            }
            sleep(Duration.ofMillis(20));
        } while (System.nanoTime() - start < patience.toNanos());
        throw new AssertionError("waited " + patience + " in vain until " + what, last);
    }

    public static void sleep(Duration length) {
        io(() -> {
            Thread.sleep(length.toMillis() + 1);
            return true;
        });
    }

    /** Starts a task on many threads at once, and returns their results. */
    public static <T> List<T> race(int threads, IntFunction<T> task) {
        return race(threads, Duration.ofMinutes(3), task);
    }

    public static <T> List<T> race(int threads, Duration patience, IntFunction<T> task) {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        CyclicBarrier start = new CyclicBarrier(threads);
        try {
            List<Future<T>> running = IntStream.range(0, threads)
                    .mapToObj(index -> pool.submit(() -> {
                        start.await();
                        return task.apply(index);
                    }))
                    .toList();
            return running.stream()
                    .map(result -> io(() -> result.get(patience.toSeconds(), TimeUnit.SECONDS)))
                    .toList();
        } finally {
            pool.shutdownNow();
        }
    }

    /** Runs a step whose checked exceptions can only fail the test. */
    public static <T> T io(Callable<T> step) {
        try {
            return step.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
