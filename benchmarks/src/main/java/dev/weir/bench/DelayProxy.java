package dev.weir.bench;

import dev.weir.testing.ChildJvm;
import dev.weir.testing.Local;
import dev.weir.testing.RedisCli;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/** Holds each reply back for half a millisecond. It runs in a JVM of its own, so its time counts against no contender. */
final class DelayProxy implements AutoCloseable {
    private static final long DELAY_NANOS = 500_000;

    @SuppressWarnings("ArrayRecordComponent") // Pieces are never compared.
    private record Piece(long dueNanos, byte[] bytes) {}

    final int port = Local.freePort();

    private final Process process;

    DelayProxy(int redisPort) {
        this.process = Local.start(
                new ProcessBuilder(
                        ChildJvm.command("64m", DelayProxy.class, Integer.toString(port), Integer.toString(redisPort))),
                Local.folder("proxy").resolve("log"));
        Local.await("the proxy answers", Duration.ofSeconds(20), () -> {
            try (RedisCli cli = new RedisCli(port)) {
                return cli.call("PING").equals("PONG");
            }
        });
    }

    public static void main(String[] ports) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket listener = new ServerSocket(Integer.parseInt(ports[0]), 50, loopback)) {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                Socket redis = new Socket(loopback, Integer.parseInt(ports[1]));
                client.setTcpNoDelay(true);
                redis.setTcpNoDelay(true);
                BlockingQueue<Piece> replies = new LinkedBlockingQueue<>();
                inBackground(() -> {
                    try (client;
                            redis) {
                        return client.getInputStream().transferTo(redis.getOutputStream());
                    }
                });
                inBackground(() -> receive(redis, replies));
                inBackground(() -> deliver(replies, client));
            }
        }
    }

    private static long receive(Socket redis, BlockingQueue<Piece> replies) throws IOException {
        byte[] buffer = new byte[65536];
        for (int length; (length = redis.getInputStream().read(buffer)) > 0; ) {
            replies.add(new Piece(System.nanoTime() + DELAY_NANOS, Arrays.copyOf(buffer, length)));
        }
        return 0;
    }

    private static long deliver(BlockingQueue<Piece> replies, Socket client) throws IOException, InterruptedException {
        while (!client.isClosed()) {
            Piece piece = replies.take();
            for (long left; (left = piece.dueNanos - System.nanoTime()) > 0; ) {
                LockSupport.parkNanos(left);
            }
            client.getOutputStream().write(piece.bytes);
        }
        return 0;
    }

    private static void inBackground(Callable<Long> task) {
        new Thread(new FutureTask<>(task)).start();
    }

    @Override
    public void close() {
        Local.kill(process);
    }
}
