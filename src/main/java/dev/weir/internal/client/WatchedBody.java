package dev.weir.internal.client;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;

/** Shows a call its answer when the headers come, and ends it with the body, which may be a long stream. */
@SuppressWarnings("FutureReturnValueIgnored") // A settlement never fails.
final class WatchedBody<T> implements HttpResponse.BodyHandler<T> {
    private final OutgoingCall call;
    private final HttpResponse.BodyHandler<T> handler;
    private volatile CompletableFuture<?> answered = completedFuture(true);
    private volatile CompletableFuture<?> ended = completedFuture(true);

    WatchedBody(OutgoingCall call, HttpResponse.BodyHandler<T> handler) {
        this.call = call;
        this.handler = handler;
    }

    /** Completes when the store has all that has happened so far. */
    CompletableFuture<?> settled() {
        return CompletableFuture.allOf(answered, ended);
    }

    @Override
    public HttpResponse.BodySubscriber<T> apply(HttpResponse.ResponseInfo answer) {
        answered = call.answered(
                new PartnerAnswer(answer.statusCode(), answer.headers().map()));
        HttpResponse.BodySubscriber<T> reader = handler.apply(answer);
        return !call.holdsSlot()
                ? reader
                : new HttpResponse.BodySubscriber<>() {
                    @Override
                    public CompletionStage<T> getBody() {
                        return reader.getBody();
                    }

                    @Override
                    public void onSubscribe(Flow.Subscription subscription) {
                        reader.onSubscribe(new Flow.Subscription() {
                            @Override
                            public void request(long count) {
                                subscription.request(count);
                            }

                            @Override
                            public void cancel() {
                                call.end();
                                subscription.cancel();
                            }
                        });
                    }

                    @Override
                    public void onNext(List<ByteBuffer> part) {
                        reader.onNext(part);
                    }

                    @Override
                    public void onError(Throwable failure) {
                        ended = call.end();
                        reader.onError(failure);
                    }

                    @Override
                    public void onComplete() {
                        ended = call.end();
                        reader.onComplete();
                    }
                };
    }
}
