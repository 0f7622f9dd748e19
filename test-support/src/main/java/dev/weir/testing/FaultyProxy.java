package dev.weir.testing;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Stands between a client and a test's own Redis, to slow the link, hold replies back or lose them. */
public final class FaultyProxy implements AutoCloseable {
    private final ServerSocket listener = Local.io(() -> new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final AtomicReference<Duration> nextDelay = new AtomicReference<>(Duration.ZERO);
    private final AtomicReference<Duration> nextScriptDelay = new AtomicReference<>(Duration.ZERO);
    private final AtomicReference<@Nullable String> cutAfterText = new AtomicReference<>();
    private final AtomicBoolean cutsNextReply = new AtomicBoolean();
    private final Set<Socket> silenced = ConcurrentHashMap.newKeySet();

    private volatile int redisPort;
    private volatile Duration roundTrip = Duration.ZERO;

    public FaultyProxy(int redisPort) {
        this.redisPort = redisPort;
        inBackground(() -> {
            while (true) {
                connect(listener.accept());
            }
        });
    }

    private void connect(Socket client) throws IOException {
        try {
            Socket redis = new Socket(InetAddress.getLoopbackAddress(), redisPort);
            sockets.addAll(List.of(client, redis));
            inBackground(() -> pump(client, redis, false));
            inBackground(() -> pump(redis, client, true));
        } catch (ConnectException redisIsDown) {
            client.close();
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** New connections go to another server and open ones stay, as with a Kubernetes Service. */
    public void forwardTo(int port) {
        redisPort = port;
    }

    /** Every byte takes half of this, each way. */
    public void setRoundTrip(Duration time) {
        roundTrip = time;
    }

    public String url() {
        return "redis://" + Local.HOST + ":" + listener.getLocalPort();
    }

    /** The next script runs at once, and its reply comes late. */
    public void delayNextReply(Duration delay) {
        nextDelay.set(delay);
    }

    /** The next script reaches Redis late, and holds up its own connection alone. */
    public void delayNextScript(Duration delay) {
        nextScriptDelay.set(delay);
    }

    public boolean isWaitingForScript() {
        return !Duration.ZERO.equals(nextScriptDelay.get());
    }

    /** The next script runs, and the connection breaks before its reply. */
    public void loseNextReply() {
        cutsNextReply.set(true);
    }

    /** The same for the next script that has this text in a key. */
    public void loseNextReplyAbout(String text) {
        cutAfterText.set(text);
    }

    /** The open connections swallow everything and stay open, as when a host vanishes. New ones work. */
    public void silenceOpenConnections() {
        silenced.addAll(sockets);
    }

    private boolean pump(Socket from, Socket to, boolean replies) throws IOException {
        // Writing on a thread of its own delays each piece without holding up the next.
        ExecutorService writer = Executors.newSingleThreadExecutor(FaultyProxy::daemon);
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[65536];
            for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
                if (replies && buffer[0] == '$') {
                    if (cutsNextReply.getAndSet(false)) {
                        break;
                    }
                    LockSupport.parkNanos(nextDelay.getAndSet(Duration.ZERO).toNanos());
                }
                String sent = replies ? "" : new String(buffer, 0, length, StandardCharsets.ISO_8859_1);
                String awaited = cutAfterText.get();
                if (awaited != null && sent.contains(awaited) && cutAfterText.compareAndSet(awaited, null)) {
                    loseNextReply();
                }
                if (isWaitingForScript() && sent.contains("EVAL")) {
                    LockSupport.parkNanos(
                            nextScriptDelay.getAndSet(Duration.ZERO).toNanos());
                }
                byte[] piece = Arrays.copyOf(buffer, silenced.contains(from) ? 0 : length);
                long dueNanos = System.nanoTime() + roundTrip.toNanos() / 2;
                writer.execute(new FutureTask<>(() -> {
                    TimeUnit.NANOSECONDS.sleep(dueNanos - System.nanoTime());
                    to.getOutputStream().write(piece);
                    return true;
                }));
            }
        } finally {
            writer.shutdown();
        }
        return true;
    }

    private static void inBackground(Callable<Boolean> task) {
        daemon(new FutureTask<>(task)).start();
    }

    private static Thread daemon(Runnable task) {
        Thread thread = new Thread(task, "faulty-proxy");
        thread.setDaemon(true);
        return thread;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
