package dev.weir.http.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonParserException;
import com.grack.nanojson.JsonReader;
import dev.weir.caller.internal.BadCallException;
import dev.weir.caller.internal.SentText;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds a field such as {@code user.email} in JSON. Whatever parsers disagree on is refused. */
record JsonFields(ByteBuffer body, @Nullable Charset named) implements BodyFields {
    static final int DEEPEST = 64;

    /** Some parsers take such bytes for a letter of UTF-8, even where that is not valid. */
    private static final Pattern LIKE_UTF_8 = Pattern.compile("[\\xC0-\\xFF][\\x80-\\xBF]");

    /** A parser may turn another number into any of several texts. */
    private static final Pattern WHOLE_NUMBER = Pattern.compile("0|-?[1-9]\\d*");

    @Override
    public List<String> values(FieldName name) {
        Set<String> found = new LinkedHashSet<>();
        try {
            walk(JsonReader.from(text()), name, name.text(), 0, found);
        } catch (JsonParserException e) {
            throw new BadCallException(400, "The body is not valid JSON.");
        }
        return List.copyOf(found);
    }

    private String text() {
        byte[] bytes = new byte[body.limit()];
        body.get(0, bytes);
        String text = SentText.decode(bytes, named);
        boolean isUtf8 = Arrays.equals(text.getBytes(UTF_8), bytes);
        if (!isUtf8 && (!ISO_8859_1.equals(named) || LIKE_UTF_8.matcher(text).find())) {
            throw new BadCallException(400, "The JSON is not in UTF-8.");
        }
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    /** {@code rest} is what is left of the name: empty if this value is the field, and null if it cannot hold it. */
    private static void walk(JsonReader json, FieldName name, @Nullable String rest, int depth, Set<String> found)
            throws JsonParserException {
        JsonReader.Type type = json.current();
        boolean isField = rest != null && rest.isEmpty();
        if (type != JsonReader.Type.OBJECT && type != JsonReader.Type.ARRAY) {
            if (isField && type != JsonReader.Type.NULL && found.size() < 2) {
                found.add(scalar(json, name));
            }
            return;
        }
        if (depth == DEEPEST) {
            throw new BadCallException(400, "The JSON is nested more than " + DEEPEST + " deep.");
        }
        // Some parsers take an array of one for its element.
        if (isField || (rest != null && type == JsonReader.Type.ARRAY && name.strict())) {
            throw name.refusal("is not one text");
        }
        if (type == JsonReader.Type.OBJECT) {
            json.object();
        } else {
            json.array();
        }
        while (json.next()) {
            walk(
                    json,
                    name,
                    rest == null || type == JsonReader.Type.ARRAY ? null : after(json.key(), rest, name.strict()),
                    depth + 1,
                    found);
        }
    }

    private static @Nullable String after(String key, String rest, boolean ignoreCase) {
        if (!rest.regionMatches(ignoreCase, 0, key, 0, key.length())) {
            return null;
        }
        return rest.length() == key.length()
                ? ""
                : rest.charAt(key.length()) == '.' ? rest.substring(key.length() + 1) : null;
    }

    private static String scalar(JsonReader json, FieldName name) throws JsonParserException {
        Object value = json.value();
        String text = value.toString();
        name.checkLength(text.length());
        if (value instanceof Number && !WHOLE_NUMBER.matcher(text).matches()) {
            throw name.refusal("is a number with a fraction or an exponent");
        }
        return text;
    }
}
