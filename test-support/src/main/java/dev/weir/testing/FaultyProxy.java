package dev.weir.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;

/** Stands between a client and a test's own Redis, to hold replies back or lose them. */
public final class FaultyProxy implements AutoCloseable {
    private final ServerSocket listener = Local.io(() -> new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final AtomicReference<Duration> nextDelay = new AtomicReference<>(Duration.ZERO);
    private final AtomicBoolean cutNext = new AtomicBoolean();
    private final Set<Socket> silenced = ConcurrentHashMap.newKeySet();

    public FaultyProxy(int redisPort) {
        inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                Socket redis = new Socket(InetAddress.getLoopbackAddress(), redisPort);
                sockets.addAll(List.of(client, redis));
                inBackground(() -> pump(client, redis, false));
                inBackground(() -> pump(redis, client, true));
            }
        });
    }

    public String url() {
        return "redis://" + Local.HOST + ":" + listener.getLocalPort();
    }

    /** The next script runs at once, and its reply comes late. */
    public void delayNextReply(Duration delay) {
        nextDelay.set(delay);
    }

    /** The next script runs, and the connection breaks before its reply. */
    public void loseNextReply() {
        cutNext.set(true);
    }

    /** The open connections swallow everything and stay open, as when a host vanishes. New ones work. */
    public void silenceOpenConnections() {
        silenced.addAll(sockets);
    }

    private boolean pump(Socket from, Socket to, boolean replies) throws IOException {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[65536];
            for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
                if (replies && buffer[0] == '$') {
                    if (cutNext.getAndSet(false)) {
                        break;
                    }
                    LockSupport.parkNanos(nextDelay.getAndSet(Duration.ZERO).toNanos());
                }
                to.getOutputStream().write(buffer, 0, silenced.contains(from) ? 0 : length);
            }
        }
        return true;
    }

    private static void inBackground(Callable<Boolean> task) {
        Thread thread = new Thread(new FutureTask<>(task), "faulty-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
