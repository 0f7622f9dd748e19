package dev.weir.stacks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.RateLimitExceededException;
import dev.weir.cdi.RateLimited;
import dev.weir.spring.internal.WeirAutoConfiguration;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** Coroutines, Reactor's context and Spring Cloud Gateway. */
class WebFluxIT {
    private final Http caller = Stack.WEBFLUX.newCaller();

    @Test
    void aFailureAfterASuspensionIsNoSuccess() {
        assertThat(caller.statuses("/suspend/fail", 4)).containsExactly(500, 500, 500, 429);
    }

    @Test
    void aSuspendedCallKeepsItsSlot() {
        assertThat(Local.race(3, i -> caller.get("/suspend/alone").status())).containsExactlyInAnyOrder(200, 429, 429);
        assertThat(caller.get("/suspend/alone").status()).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/suspend/later", "/annotated/inside-map"})
    void theCallerFollowsToOtherThreads(String path) {
        assertThat(caller.statuses(path, 3)).containsExactly(200, 200, 429);
        assertThat(Stack.WEBFLUX.newCaller().get(path).status()).isEqualTo(200);
    }

    @Test
    void aRouteOfTheGatewayIsLimitedByAHeaderThatItRemoves() {
        assertThat(caller.get("/routed/a").header("RateLimit")).contains("\"routed\";r=19");
        assertThat(caller.statuses("/routed/a", 19)).containsOnly(200);
        assertThat(caller.get("/routed/a").status()).isEqualTo(429);
        assertThat(Stack.WEBFLUX.newCaller().get("/routed/a").body()).isEqualTo("ok");
    }

    @Test
    void aMonoOutsideARequestKeepsItsSlotUntilItEndsOrIsCancelled() {
        try (ConfigurableApplicationContext context = new SpringApplicationBuilder(
                        WeirAutoConfiguration.class, Job.class)
                .web(WebApplicationType.NONE)
                .properties("spring.cloud.compatibility-verifier.enabled=false")
                .run()) {
            Job job = context.getBean(Job.class);
            Disposable running = job.run(Mono.never()).subscribe();
            assertThatThrownBy(() -> job.run(Mono.just("second")).block())
                    .isInstanceOf(RateLimitExceededException.class);
            running.dispose();
            assertThat(job.run(Mono.defer(() -> job.run(Mono.just("within itself"))))
                            .repeat(2)
                            .collectList()
                            .block())
                    .hasSize(3);
        }
    }

    static class Job {
        @RateLimited(maxConcurrent = 1, key = "global")
        public Mono<String> run(Mono<String> work) {
            return work;
        }
    }
}
