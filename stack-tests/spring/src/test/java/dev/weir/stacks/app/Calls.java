package dev.weir.stacks.app;

import dev.weir.RateLimiter;
import dev.weir.cdi.RateLimited;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.Callable;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.restclient.RestTemplateBuilder;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestClientResponseException;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.WebClientResponseException;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.registry.HttpServiceGroup;
import org.springframework.web.service.registry.ImportHttpServices;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Calls a partner through each kind of client, and tells the status of its answer. */
@SuppressWarnings("removal") // Many applications still use RestTemplate.
@RestController
@ImportHttpServices(group = "rest", types = Calls.OnRestClient.class)
@ImportHttpServices(group = "web", types = Calls.OnWebClient.class, clientType = HttpServiceGroup.ClientType.WEB_CLIENT)
class Calls {
    @Autowired
    OnRestClient restGroup;

    @Autowired
    OnWebClient webGroup;

    private final RestClient rest;
    private final RestTemplate template;
    private final WebClient web;
    private final HttpClient jdk;
    private final Declared declared;

    interface OnRestClient {
        @GetExchange
        ResponseEntity<Void> ask(URI url);
    }

    interface OnWebClient {
        @GetExchange
        Mono<ResponseEntity<Void>> ask(URI url);
    }

    /** A limit on a method, with no urls. */
    @Component
    static class Declared {
        private final RestClient plain = RestClient.create();

        @RateLimited(value = "declared", rate = "unlimited")
        public int ask(String url) {
            return plain.get()
                    .uri(url)
                    .retrieve()
                    .toBodilessEntity()
                    .getStatusCode()
                    .value();
        }
    }

    Calls(
            RestClient.Builder rest,
            RestTemplateBuilder template,
            WebClient.Builder web,
            RateLimiter limiter,
            Declared declared) {
        this.rest = rest.build();
        this.template = template.build();
        this.web = web.build();
        this.jdk = limiter.limit(
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());
        this.declared = declared;
    }

    @GetMapping("/call/{client}")
    Mono<String> call(@PathVariable String client, @RequestParam String url) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url)).build();
        Mono<Integer> status = switch (client) {
            case "rest-client" ->
                blocking(() -> rest.get()
                        .uri(url)
                        .retrieve()
                        .toBodilessEntity()
                        .getStatusCode()
                        .value());
            case "rest-template" ->
                blocking(() ->
                        template.getForEntity(url, String.class).getStatusCode().value());
            case "web-client" ->
                web.get()
                        .uri(url)
                        .exchangeToMono(answer -> Mono.just(answer.statusCode().value()));
            case "rest-group" ->
                blocking(() -> restGroup.ask(request.uri()).getStatusCode().value());
            case "web-group" ->
                webGroup.ask(request.uri())
                        .map(answer -> answer.getStatusCode().value())
                        .onErrorResume(
                                WebClientResponseException.class,
                                answer -> Mono.just(answer.getStatusCode().value()));
            case "jdk" ->
                blocking(() -> jdk.send(request, HttpResponse.BodyHandlers.discarding())
                        .statusCode());
            case "jdk-async" ->
                Mono.fromFuture(() -> jdk.sendAsync(request, HttpResponse.BodyHandlers.discarding()))
                        .map(HttpResponse::statusCode);
            default -> blocking(() -> declared.ask(url));
        };
        return status.onErrorResume(
                        RestClientResponseException.class,
                        answer -> Mono.just(answer.getStatusCode().value()))
                .map(String::valueOf);
    }

    private static Mono<Integer> blocking(Callable<Integer> call) {
        return Mono.fromCallable(call).subscribeOn(Schedulers.boundedElastic());
    }
}
