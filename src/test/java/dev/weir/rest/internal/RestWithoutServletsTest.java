package dev.weir.rest.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Fixtures;
import dev.weir.internal.support.Resources;
import dev.weir.runtime.internal.Application;
import dev.weir.testing.ChildJvm;
import dev.weir.testing.Local;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Response;
import java.net.URI;
import java.util.stream.Stream;
import org.glassfish.jersey.internal.MapPropertiesDelegate;
import org.glassfish.jersey.server.ApplicationHandler;
import org.glassfish.jersey.server.ContainerRequest;
import org.glassfish.jersey.server.ContainerResponse;
import org.glassfish.jersey.server.ResourceConfig;
import org.junit.jupiter.api.Test;

/** The {@code rest} stage on Jersey alone, in a JVM that has no Servlet API. */
class RestWithoutServletsTest {
    @Path("code")
    public static class Code {
        @GET
        public Response get(@QueryParam("status") int status) {
            return Response.status(status).build();
        }
    }

    public static final class Main {
        public static void main(String[] arguments) throws Exception {
            System.getProperties()
                    .putAll(Fixtures.settings(
                            "policy.code.paths=/api/code",
                            "policy.code.key=header:X-Key",
                            "policy.code.rate=1/h",
                            "policy.code.refund-on=5xx"));
            System.out.println("servlets: " + Resources.hasClass("jakarta.servlet.Filter"));
            try (Application.Member member = Application.join()) {
                ApplicationHandler server = new ApplicationHandler(new ResourceConfig(Code.class));
                for (String call : arguments) {
                    URI base = URI.create("http://localhost/api/");
                    ContainerRequest request = new ContainerRequest(
                            base,
                            base.resolve("code?status=" + call.substring(4)),
                            "GET",
                            null,
                            new MapPropertiesDelegate(),
                            server.getConfiguration());
                    request.header("X-Key", call.substring(0, 3));
                    ContainerResponse response = server.apply(request).get();
                    System.out.println(
                            call + " " + response.getStatus() + " " + response.getHeaderString("RateLimit-Policy"));
                }
            }
        }

        private Main() {}
    }

    public static final class Bare {
        public static void main(String[] arguments) {
            System.getProperties()
                    .putAll(Fixtures.settings(
                            "policy.code.paths=/*", "policy.code.stage=rest", "policy.code.rate=1/h"));
            try (Application.Member member = Application.join()) {
                System.out.println("started");
            } catch (IllegalArgumentException e) {
                System.out.println(e.getMessage());
            }
        }

        private Bare() {}
    }

    private static String runWithout(String jar, Class<?> main, String... arguments) {
        return Local.run(Stream.of(ChildJvm.command("64m", main, arguments))
                .map(part -> part.replaceAll("[^:]*" + jar + "[^:]*", "none"))
                .toArray(String[]::new));
    }

    @Test
    void withoutJakartaRestTheStageIsAnError() {
        assertThat(runWithout("jakarta.ws.rs-api", Bare.class)).contains("- policy \"code\" limits no path");
    }

    @Test
    void itLimitsAndRefunds() {

        String limit = " \"code\";q=1;w=3600";
        assertThat(runWithout("jakarta.servlet-api", Main.class, "ann:500", "ann:200", "ann:201", "bob:200")
                        .lines())
                .containsSubsequence(
                        "servlets: false",
                        "ann:500 500" + limit,
                        "ann:200 200" + limit,
                        "ann:201 429" + limit,
                        "bob:200 200" + limit);
    }
}
