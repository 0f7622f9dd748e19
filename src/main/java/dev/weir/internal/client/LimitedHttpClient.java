package dev.weir.internal.client;

import dev.weir.internal.engine.Engine;
import dev.weir.internal.support.Futures;
import java.io.IOException;
import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.ProxySelector;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** The JDK's client, within the policies' {@code urls}. */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure ends in the future that is returned.
public final class LimitedHttpClient extends HttpClient {
    private final Engine engine;
    private final HttpClient client;

    public LimitedHttpClient(Engine engine, HttpClient client) {
        this.engine = engine;
        this.client =
                client instanceof LimitedHttpClient limited && limited.engine.equals(engine) ? limited.client : client;
    }

    private @Nullable OutgoingCall callOf(HttpRequest request) {
        return OutgoingCall.of(
                engine,
                request.method(),
                request.uri(),
                name -> request.headers().firstValue(name).orElse(null));
    }

    @Override
    public <T> HttpResponse<T> send(HttpRequest request, HttpResponse.BodyHandler<T> handler)
            throws IOException, InterruptedException {
        OutgoingCall call = callOf(request);
        if (call == null) {
            return client.send(request, handler);
        }
        call.admit();
        WatchedBody<T> body = new WatchedBody<>(call, handler);
        try {
            HttpResponse<T> response = client.send(request, body);
            call.await(body.settled());
            return response;
        } catch (IOException | InterruptedException | RuntimeException e) {
            call.await(call.end());
            throw e;
        }
    }

    @Override
    public <T> CompletableFuture<HttpResponse<T>> sendAsync(HttpRequest request, HttpResponse.BodyHandler<T> handler) {
        return sendAsync(request, handler, null);
    }

    @Override
    public <T> CompletableFuture<HttpResponse<T>> sendAsync(
            HttpRequest request,
            HttpResponse.BodyHandler<T> handler,
            HttpResponse.@Nullable PushPromiseHandler<T> pushes) {
        OutgoingCall call = callOf(request);
        if (call == null) {
            return client.sendAsync(request, handler, pushes);
        }
        WatchedBody<T> body = new WatchedBody<>(call, handler);
        CompletableFuture<HttpResponse<T>> told = new CompletableFuture<>();
        call.admitAsync()
                .thenComposeAsync(
                        admitted -> {
                            if (told.isDone()) {
                                return told;
                            }
                            CompletableFuture<HttpResponse<T>> sent = client.sendAsync(request, body, pushes);
                            told.whenComplete((response, failure) -> sent.cancel(true));
                            return sent;
                        },
                        engine.callbacks())
                .whenComplete((response, failure) -> (failure == null ? body.settled() : call.end())
                        .thenRunAsync(() -> Futures.complete(told, response, failure), engine.callbacks()));
        told.whenComplete((response, failure) -> {
            if (failure != null) {
                call.end();
            }
        });
        return told;
    }

    @Override
    public Optional<CookieHandler> cookieHandler() {
        return client.cookieHandler();
    }

    @Override
    public Optional<Duration> connectTimeout() {
        return client.connectTimeout();
    }

    @Override
    public Redirect followRedirects() {
        return client.followRedirects();
    }

    @Override
    public Optional<ProxySelector> proxy() {
        return client.proxy();
    }

    @Override
    public SSLContext sslContext() {
        return client.sslContext();
    }

    @Override
    public SSLParameters sslParameters() {
        return client.sslParameters();
    }

    @Override
    public Optional<Authenticator> authenticator() {
        return client.authenticator();
    }

    @Override
    public HttpClient.Version version() {
        return client.version();
    }

    @Override
    public Optional<Executor> executor() {
        return client.executor();
    }

    @Override
    public WebSocket.Builder newWebSocketBuilder() {
        return client.newWebSocketBuilder();
    }
}
