package dev.weir.probe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.RateLimitExceededException;
import dev.weir.RateLimiter;
import io.quarkus.test.common.http.TestHTTPResource;
import io.quarkus.test.junit.QuarkusTest;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.Test;

@QuarkusTest
class UnderQuarkusTest {
    @TestHTTPResource
    URI root;

    @Inject
    RateLimiter limiter;

    @Inject
    Service service;

    private int statusOf(String path) throws Exception {
        return HttpClient.newHttpClient()
                .send(HttpRequest.newBuilder(root.resolve(path)).build(), HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }

    @Test
    void aProfilesLimitAppliesAndTheJavaApiSharesIt() throws Exception {
        assertThat(List.of(statusOf("/plain/tested"), statusOf("/plain/tested"), statusOf("/plain/tested")))
                .containsExactly(200, 200, 429);
        limiter.reset("tested", "127.0.0.1");
        assertThat(statusOf("/plain/tested")).isEqualTo(200);
    }

    @Test
    void aUniIsDecidedEachTimeThatItIsSubscribedTo() {
        Uni<String> lookUp = service.lookUp();
        service.lookUp();
        assertThat(lookUp.await().indefinitely()).isEqualTo("ok");
        assertThat(lookUp.await().indefinitely()).isEqualTo("ok");
        assertThatThrownBy(() -> lookUp.await().indefinitely()).isInstanceOf(RateLimitExceededException.class);
    }
}
