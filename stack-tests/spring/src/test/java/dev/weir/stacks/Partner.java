package dev.weir.stacks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.weir.testing.Local;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;

/** Someone else's API. It logs when each request came, and can be told to say stop once. */
final class Partner {
    static final int PORT = Local.freePort();
    static final List<Long> ARRIVED_MILLIS = new CopyOnWriteArrayList<>();

    /** The {@code Retry-After} of its next answer, and when it last sent one. */
    static final AtomicReference<String> NEXT_STOP = new AtomicReference<>();

    static volatile long stoppedMillis;

    static {
        HttpServer server =
                Local.io(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), PORT), 0));
        server.createContext("/", Partner::answer);
        server.start();
    }

    private Partner() {}

    static String url(String path) {
        return "http://" + Local.HOST + ":" + PORT + path;
    }

    static long nowMillis() {
        return System.nanoTime() / 1_000_000;
    }

    private static void answer(com.sun.net.httpserver.HttpExchange exchange) throws IOException {
        ARRIVED_MILLIS.add(nowMillis());
        String stop = NEXT_STOP.getAndSet(null);
        if (stop != null) {
            stoppedMillis = nowMillis();
            exchange.getResponseHeaders().set("Retry-After", stop);
        }
        exchange.sendResponseHeaders(stop == null ? 200 : 429, 2);
        exchange.getResponseBody().write("ok".getBytes(UTF_8));
        exchange.close();
    }
}
