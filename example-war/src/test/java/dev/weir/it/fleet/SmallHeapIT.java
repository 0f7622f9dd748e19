package dev.weir.it.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.it.probe.PlainServlet;
import dev.weir.testing.AppServer;
import dev.weir.testing.Local;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Forms that are meant to exhaust a server's heap. */
class SmallHeapIT {
    @Test
    void hugeFormsAreRefusedAndTheServerGoesOnAnswering() {
        Path war = Wars.export(Wars.plain("small", """
                ratelimit.policy.login.paths=/login
                ratelimit.policy.login.rate=1000/h
                ratelimit.policy.login.key=param:u
                """).addClass(PlainServlet.class));
        try (AppServer server = new AppServer("tomcat", war, Map.of("CATALINA_OPTS", "-Xmx256m")).ready("/")) {
            int largest = 2 * 1024 * 1024;
            assertThat(Local.race(
                            32,
                            i -> server.http
                                    .streamForm("/login", "u=a&", largest)
                                    .status()))
                    .containsOnly(400);
            assertThat(Local.race(
                            32,
                            i -> server.http
                                    .streamForm("/login", "u=a", largest)
                                    .status()))
                    .containsOnly(400);
            assertThat(Local.race(
                            32,
                            i -> server.http
                                    .streamForm("/login", "note=a", largest)
                                    .status()))
                    .containsOnly(200);
            assertThat(Local.race(32, i -> statusLineOfEndlessForm(server.port, 10 * largest)))
                    .allMatch(line -> line.contains(" 413"));
            assertThat(server.http.form("/login", "u", "ana").status()).isEqualTo(200);
            assertThat(server.log()).doesNotContain("OutOfMemoryError");
        }
    }

    /** The answer comes, and the connection closes, while the form is still being sent. */
    private static String statusLineOfEndlessForm(int port, int length) {
        return Local.io(() -> {
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
                OutputStream out = socket.getOutputStream();
                out.write(
                        ("POST /login HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/x-www-form-urlencoded\r\n"
                                        + "Transfer-Encoding: chunked\r\n\r\n" + Integer.toHexString(length) + "\r\n")
                                .getBytes(UTF_8));
                out.write("u=a&".repeat(length / 38).getBytes(UTF_8));
                return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
            }
        });
    }
}
