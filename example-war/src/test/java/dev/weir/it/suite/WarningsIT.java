package dev.weir.it.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Socket;
import dev.weir.it.Wars;
import dev.weir.it.probe.doubtful.AnnotatedEndpoint;
import dev.weir.it.probe.doubtful.Doubtful;
import java.net.URL;
import java.util.List;
import java.util.stream.Stream;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A limit that does not apply to the right caller is named, with its cure. */
class WarningsIT extends ServerTest {
    @ArquillianResource
    URL url;

    @Deployment(testable = false)
    static WebArchive war() {
        WebArchive war = Wars.calls("doubts", """
                ratelimit.policy.mine.paths=/rest/mine
                ratelimit.policy.mine.key=user
                ratelimit.policy.mine.rate=9/h
                ratelimit.policy.support.paths=/rest/code
                ratelimit.policy.support.rate=9/h
                ratelimit.policy.support.exempt=role:support
                ratelimit.policy.late.paths=/page/late
                ratelimit.policy.late.key=user
                ratelimit.policy.late.rate=9/h
                ratelimit.policy.eager.paths=/page/eager
                ratelimit.policy.eager.stage=early
                ratelimit.policy.eager.key=user
                ratelimit.policy.eager.rate=9/h
                ratelimit.policy.servlet.paths=/page/servlet
                ratelimit.policy.servlet.stage=rest
                ratelimit.policy.servlet.rate=9/h
                ratelimit.policy.sockets.paths=/ws/*
                ratelimit.policy.sockets.key=user
                ratelimit.policy.sockets.rate=1/h
                ratelimit.policy.guess.rate=2/h
                """).addClass(Doubtful.class);
        return SERVER.equals("tomcat") ? war : war.addClass(AnnotatedEndpoint.class);
    }

    private void isWarned(String... words) {
        assertThat(warnings(url)).anySatisfy(warning -> assertThat(warning).contains(words));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /rest/mine    | X-Rest-User | "mine" is applied before       | stage=rest
            /rest/code    | X-Rest-User | "support" is applied before    | the user's roles
            /page/eager   | X-User      | "eager" is applied before      | write key=basic
            /page/servlet | X-User      | "servlet" has stage=rest       | served without Jakarta REST
            /thread/pool  | X-Case      | Limited.byKey" counts by       | Caller.propagate
            /made         | X-User      | Doubtful$Made that             | Doubtful$Maker.make produces
            """)
    void aRequestShowsIt(String path, String header, String subject, String reason) {
        assertThat(Wars.client(url).with(header, "ann").get(path).status()).isEqualTo(200);
        isWarned(subject, reason);
    }

    @Test
    void aSignInFilterAfterWeirsIsWarnedOf() {
        Wars.client(url).with("X-Late-User", "ann").get("/page/late");
        isWarned("\"late\" is applied before", "Map that filter before Weir's");
    }

    @Test
    void aFormThatATaskCannotReadIsWarnedOf() {
        Wars.client(url).with("X-By", "param").form("/thread/propagated", "u", "ann");
        isWarned("Limited.byParam", "a body that has not been read");
    }

    @Test
    void anAnnotatedEndpointIsWarnedOfWhereItCanBeDeployed() {
        assertThat(Socket.handshake(Wars.client(url), "/annotated")).isEqualTo(SERVER.equals("tomcat") ? 404 : 101);
        if (!SERVER.equals("tomcat")) {
            try (Socket socket = new Socket(Wars.client(url), "/annotated")) {
                assertThat(socket.ask("hi")).isEqualTo("hi");
            }
            isWarned("AnnotatedEndpoint", "share one budget");
        }
    }

    @Test
    void aHandshakeIsCountedByItsUserOrWarnedOf() {
        List<Integer> statuses = Stream.of("ann", "bob")
                .map(user -> Socket.handshake(Wars.client(url).with("X-User", user), "/ws/room"))
                .toList();
        if (!statuses.equals(List.of(101, 101))) {
            assertThat(statuses).containsExactly(101, 429);
            isWarned("\"sockets\" met a WebSocket handshake without the user", "declare RateLimitFilter");
        }
    }
}
