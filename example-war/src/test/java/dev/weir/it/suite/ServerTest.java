package dev.weir.it.suite;

import dev.weir.it.Wars;
import dev.weir.testing.Http;
import jakarta.json.Json;
import jakarta.json.JsonObject;
import jakarta.json.JsonString;
import java.io.StringReader;
import java.net.URL;
import java.util.List;
import java.util.UUID;
import org.jboss.arquillian.junit5.ArquillianExtension;
import org.junit.jupiter.api.extension.ExtendWith;

/** A test that runs as a client of each of the three servers. */
@ExtendWith(ArquillianExtension.class)
abstract class ServerTest {
    static final String SERVER = System.getProperty("arquillian.launch");

    /** A client that the probe's policies have not met. */
    static Http newCaller(URL deployed) {
        return Wars.client(deployed).with("X-Case", UUID.randomUUID().toString());
    }

    static JsonObject json(Http.Answer answer) {
        return Json.createReader(new StringReader(answer.body())).readObject();
    }

    static List<String> warnings(URL deployed) {
        return json(Wars.client(deployed).signedIn("operator", "secret").get("/ratelimit/api/state"))
                .getJsonArray("warnings")
                .getValuesAs(JsonString::getString);
    }
}
