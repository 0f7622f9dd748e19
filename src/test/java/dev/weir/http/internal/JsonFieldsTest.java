package dev.weir.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Fixtures;
import dev.weir.caller.internal.BadCallException;
import jakarta.json.Json;
import jakarta.json.JsonException;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class JsonFieldsTest {
    private static List<String> find(String json) {
        return new JsonFields(ByteBuffer.wrap(json.getBytes(UTF_8)), null).values(new FieldName("name", true));
    }

    /** Parsson stands for the application's parser. */
    @Test
    void whatAnotherParserAcceptsGivesTheSameNameOrARefusal() {
        Random random = new Random(24);
        int agreed = 0;
        for (int i = 0; i < 20_000; i++) {
            String json = "{\"" + List.of("name", "n\\u0061me", "other").get(random.nextInt(3)) + "\":\""
                    + Fixtures.soup(
                            random,
                            "a",
                            "é",
                            "\\u00e9",
                            "\\ud83d\\ude00",
                            "\\\"",
                            "\\\\",
                            "\\/",
                            "\\n",
                            "\\u+041",
                            "\",\"name\":\"",
                            "\",\"x\":[{\"name\":\"",
                            "\"}],\"y\":\"")
                    + "\"}";
            try {
                String theirs = Json.createReader(new StringReader(new String(json.getBytes(UTF_8), UTF_8)))
                        .readObject()
                        .getString("name", null);
                List<String> ours = find(json);
                if (ours.size() < 2) {
                    assertThat(ours)
                            .as(json)
                            .isEqualTo(Stream.ofNullable(theirs).toList());
                    agreed++;
                }
            } catch (JsonException | BadCallException refused) {
                // Nobody signs in.
            }
        }
        assertThat(agreed).isGreaterThan(5_000);
    }
}
