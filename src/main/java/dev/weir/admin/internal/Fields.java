package dev.weir.admin.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** Several texts as one entry of the board. Each is URL-encoded, so none can hold the separator. */
final class Fields {
    private Fields() {}

    static String join(Collection<?> fields) {
        return fields.stream()
                .map(field -> URLEncoder.encode(field.toString(), UTF_8))
                .collect(joining(" "));
    }

    static List<String> split(String text) {
        return Stream.of(text.split(" ", -1))
                .map(field -> URLDecoder.decode(field, UTF_8))
                .toList();
    }
}
