package dev.weir.cli.log;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One JSON object a line. A nested field is named by its path, with dots. */
final class JsonFormat implements LineFormat {
    private static final JsonFactory JSON = new JsonFactory();
    private static final int MOST_NAMES = 10_000;

    private final Fields fields;
    private final Map<String, Optional<BiConsumer<Fields, String>>> setters = new HashMap<>();

    JsonFormat(Fields fields) {
        this.fields = fields;
    }

    @Override
    public @Nullable LoggedRequest read(String line) {
        if (!line.startsWith("{")) {
            return null;
        }
        fields.clear();
        if (setters.size() > MOST_NAMES) {
            setters.clear();
        }
        try (JsonParser json = JSON.createParser(line)) {
            json.nextToken();
            readValue(json, "");
            return json.nextToken() == null ? fields.request() : null;
        } catch (IOException e) {
            return null;
        }
    }

    private void readValue(JsonParser json, String name) throws IOException {
        if (json.hasToken(JsonToken.START_OBJECT)) {
            for (String member; (member = json.nextFieldName()) != null; ) {
                json.nextToken();
                readValue(json, name.isEmpty() ? member : name + "." + member);
            }
        } else if (json.hasToken(JsonToken.START_ARRAY)) {
            while (json.nextToken() != JsonToken.END_ARRAY) {
                readValue(json, name);
            }
        } else if (!json.hasToken(JsonToken.VALUE_NULL)) {
            String value = json.getText();
            setters.computeIfAbsent(name, unused -> Optional.ofNullable(FieldNames.setter(name)))
                    .ifPresent(setter -> setter.accept(fields, value));
        }
    }
}
