package dev.weir.it.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.it.probe.PlainServlet;
import dev.weir.it.probe.signin.OwnLogins;
import dev.weir.it.probe.signin.Passwords;
import dev.weir.testing.AppServer;
import dev.weir.testing.Local;
import dev.weir.testing.Login;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Bodies that are meant to exhaust a server's heap. */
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
            assertThat(Local.race(
                            32,
                            i -> statusLineOfEndlessBody(
                                    server.port, "/login", "application/x-www-form-urlencoded", 10 * largest)))
                    .allMatch(line -> line.contains(" 413"));
            assertThat(server.http.form("/login", "u", "ana").status()).isEqualTo(200);
            assertThat(server.log()).doesNotContain("OutOfMemoryError");
        }
    }

    @Test
    void hugeAndDeepBodiesOfALoginAreRefused() {
        Path war = Wars.export(
                Wars.plain("small", Login.recipe("account", "POST /raw, POST /parts", "lower(param:username)"))
                        .addClasses(Passwords.class, OwnLogins.class));
        try (AppServer server = new AppServer("tomcat", war, Map.of("CATALINA_OPTS", "-Xmx256m")).ready("/page/")) {
            int largest = 2 * 1024 * 1024;
            String multipart = "multipart/form-data; boundary=edge";
            for (String type : List.of("application/json", "text/plain", multipart)) {
                assertThat(Local.race(32, i -> statusLineOfEndlessBody(server.port, "/raw", type, 10 * largest)))
                        .allMatch(line -> line.contains(" 413"));
            }
            assertThat(Local.race(32, i -> statusLineBeforeBody(server.port, "/parts", multipart, 10 * largest)))
                    .allMatch(line -> line.contains(" 413"));
            for (String json : List.of(
                    "{\"a\":".repeat(640),
                    "{\"a\":" + "[".repeat(largest - 9),
                    "{\"username\":\"" + "€".repeat(largest / 3 - 9) + "\"}")) {
                assertThat(Local.race(
                                32,
                                i -> server.http
                                        .post("/raw", "application/json", json)
                                        .status()))
                        .containsOnly(400);
            }
            for (String parts : List.of(
                    "--edge\r\n\r\n\r\n".repeat(largest / 13),
                    "--edge\r\nContent-Disposition: a\r\n" + "a:\r\n".repeat(largest / 5) + "\r\n\r\n--edge--")) {
                assertThat(Local.race(
                                32,
                                i -> server.http.post("/raw", multipart, parts).status()))
                        .containsOnly(400);
            }
            assertThat(Login.byJson(server.http, "/raw").send("ana", "wrong").status())
                    .isEqualTo(401);
            assertThat(server.log()).doesNotContain("OutOfMemoryError");
        }
    }

    private static String statusLineBeforeBody(int port, String path, String type, int length) {
        return statusLine(
                port,
                "POST " + path + " HTTP/1.1\r\nHost: localhost\r\nContent-Type: " + type + "\r\nContent-Length: "
                        + length + "\r\n\r\n");
    }

    /** The answer comes, and the connection closes, while the body is still being sent. */
    private static String statusLineOfEndlessBody(int port, String path, String type, int length) {
        return statusLine(
                port,
                "POST " + path + " HTTP/1.1\r\nHost: localhost\r\nContent-Type: " + type
                        + "\r\nTransfer-Encoding: chunked\r\n\r\n" + Integer.toHexString(length) + "\r\n"
                        + "u=a&".repeat(length / 38));
    }

    private static String statusLine(int port, String request) {
        return Local.io(() -> {
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
                socket.getOutputStream().write(request.getBytes(UTF_8));
                return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
            }
        });
    }
}
