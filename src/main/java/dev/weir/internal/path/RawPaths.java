package dev.weir.internal.path;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a path as the client sent it. */
public final class RawPaths {
    private static final Pattern PARAMETERS = Pattern.compile(";[^/]*");

    private RawPaths() {}

    /** Each segment without its parameters, and decoded by itself. */
    public static List<String> segments(String path) {
        return decoded(PathPattern.segments(PARAMETERS.matcher(path).replaceAll("")).stream());
    }

    /** The same, with its dots left in. */
    public static List<String> segmentsAsSent(String path) {
        return decoded(
                Stream.of(PARAMETERS.matcher(path).replaceAll("").split("/")).filter(segment -> !segment.isEmpty()));
    }

    private static List<String> decoded(Stream<String> segments) {
        return segments.map(segment -> decode(segment.replace("+", "%2B"), UTF_8))
                .toList();
    }

    /** Decodes as a form is. Text with a broken escape stays as it stands. */
    public static String decode(String text, Charset charset) {
        try {
            return URLDecoder.decode(text, charset);
        } catch (IllegalArgumentException e) {
            return text;
        }
    }

    /** The segments of each path that a request may be routed as, where no container has decoded it. */
    public static List<List<String>> readings(String path) {
        if (path.indexOf(';') < 0 && path.indexOf('%') < 0 && !path.contains("/.")) {
            return List.of(PathPattern.segments(path));
        }
        // Vert.x decodes a path before it resolves the dots, and Spring resolves none.
        return Stream.of(
                        segments(path),
                        segmentsAsSent(path),
                        PathPattern.segments(String.join("/", segmentsAsSent(path))))
                .distinct()
                .toList();
    }
}
