package dev.weir.it;

import dev.weir.testing.Http;
import dev.weir.testing.Local;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A WebSocket client that sends a message and waits for the reply. */
public final class Socket implements AutoCloseable {
    private final BlockingQueue<String> replies = new LinkedBlockingQueue<>();
    private final WebSocket socket;

    public Socket(Http http, String path) {
        WebSocket.Builder builder = HttpClient.newHttpClient().newWebSocketBuilder();
        for (int i = 0; i < http.headers().size(); i += 2) {
            builder.header(http.headers().get(i), http.headers().get(i + 1));
        }
        socket = builder.buildAsync(URI.create(http.base().replace("http:", "ws:") + path), new WebSocket.Listener() {
                    @Override
                    public CompletionStage<?> onText(WebSocket from, CharSequence text, boolean last) {
                        replies.add(text.toString());
                        from.request(1);
                        return null;
                    }
                })
                .join();
    }

    /** The status with which a handshake is answered. */
    public static int handshake(Http http, String path) {
        try (Socket opened = new Socket(http, path)) {
            return 101;
        } catch (CompletionException e) {
            return ((WebSocketHandshakeException) e.getCause()).getResponse().statusCode();
        }
    }

    public String ask(String text) {
        socket.sendText(text, true).join();
        return Local.io(() -> replies.poll(10, TimeUnit.SECONDS));
    }

    @Override
    public void close() {
        socket.sendClose(WebSocket.NORMAL_CLOSURE, "").join();
    }
}
