package dev.weir.spring.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.internal.client.PartnerAnswer;
import dev.weir.internal.support.Resources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ResponseEntity;
import org.springframework.web.client.RestClientResponseException;
import org.springframework.web.reactive.function.client.WebClientResponseException;

/** Reads another service's answer from what Spring's clients return and throw. */
final class SpringAnswers {
    private static final boolean HAS_WEB_CLIENT =
            Resources.hasClass("org.springframework.web.reactive.function.client.WebClient");

    private SpringAnswers() {}

    static @Nullable PartnerAnswer in(Object outcome) {
        if (outcome instanceof ResponseEntity<?> response) {
            return of(response.getStatusCode(), response.getHeaders());
        }
        if (outcome instanceof RestClientResponseException thrown) {
            return of(thrown.getStatusCode(), requireNonNullElse(thrown.getResponseHeaders(), HttpHeaders.EMPTY));
        }
        return HAS_WEB_CLIENT && outcome instanceof WebClientResponseException thrown
                ? of(thrown.getStatusCode(), thrown.getHeaders())
                : null;
    }

    static PartnerAnswer of(HttpStatusCode status, HttpHeaders headers) {
        Map<String, List<String>> lines = new HashMap<>();
        headers.forEach(lines::put);
        return new PartnerAnswer(status.value(), lines);
    }
}
