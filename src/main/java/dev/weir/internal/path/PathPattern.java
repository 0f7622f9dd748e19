package dev.weir.internal.path;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.internal.support.Text;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One item of {@code paths}: {@code /api/*}, {@code *.do}, {@code POST /login}, {@code /orders/{id}/pdf}.
 *
 * @param methods none for all
 * @param segments each a name, or {@link #ANY} for one segment of any name
 * @param variables for each segment, the name of its variable; or empty
 * @param subtree whether all below matches too
 * @param extension what the last segment must end with, such as {@code .do}; or empty
 */
public record PathPattern(
        String text,
        Set<String> methods,
        List<String> segments,
        List<String> variables,
        boolean subtree,
        String extension) {
    /** A container's form login is served in every folder, so a limit on it holds in all. */
    public static final String FORM_LOGIN = "j_security_check";

    static final String ANY = "*";

    private static final Pattern ITEM = Pattern.compile("((?:[A-Za-z]++[ |]++)*+)([/*][^ ]*+)");
    private static final Pattern VARIABLE = Pattern.compile("\\*|\\{[\\w-]*}|:\\w+|<(?:\\w+:)?[\\w-]*>");
    private static final Pattern REGEX = Pattern.compile(".*(?:\\.\\+|\\[.+]|\\|).*|.*\\$");
    private static final Pattern EXTENSION = Pattern.compile("\\*\\.[\\w-]+");
    private static final Pattern STRAY = Pattern.compile("[*{}<>?#;\"\\\\]");
    static final List<String> METHODS = List.of(
            "GET",
            "HEAD",
            "POST",
            "PUT",
            "PATCH",
            "DELETE",
            "OPTIONS",
            "TRACE",
            "CONNECT",
            "QUERY",
            "PROPFIND",
            "PROPPATCH",
            "MKCOL",
            "COPY",
            "MOVE",
            "LOCK",
            "UNLOCK",
            "REPORT",
            "SEARCH");

    public static List<PathPattern> parseAll(String list) {
        List<PathPattern> patterns = Text.items(list).stream()
                .flatMap(PathPattern::alternatives)
                .map(PathPattern::parse)
                .toList();
        if (patterns.isEmpty()) {
            throw wrong(list, "names no path");
        }
        return patterns;
    }

    /** In {@code GET /a|/b}, both paths have the methods. */
    private static Stream<String> alternatives(String item) {
        int path = Math.max(0, item.indexOf('/'));
        return Stream.of(item.substring(path).split(" ?\\| ?(?=/)", -1))
                .map(alternative -> item.substring(0, path) + alternative);
    }

    private static PathPattern parse(String text) {
        Matcher item = ITEM.matcher(text);
        if (!item.matches()) {
            throw wrong(text, "is not one path that begins with / or *, after any methods");
        }
        List<String> segments = new ArrayList<>(segments(item.group(2)));
        String last = segments.isEmpty() ? "" : segments.get(segments.size() - 1);
        if (last.equals(FORM_LOGIN)) {
            segments.subList(0, segments.size() - 1).clear();
        }
        String extension = EXTENSION.matcher(last).matches() ? last.substring(1) : "";
        boolean subtree = last.equals("*") || last.equals("**") || !extension.isEmpty();
        if (subtree) {
            segments.remove(segments.size() - 1);
        }
        List<String> variables = segments.stream()
                .map(segment -> VARIABLE.matcher(segment).matches() ? segment.replaceAll(".*:|[{}<>*]", "") : "")
                .toList();
        segments.replaceAll(segment -> VARIABLE.matcher(segment).matches() ? ANY : literal(segment, text));
        return new PathPattern(
                text, methods(item.group(1), text), List.copyOf(segments), variables, subtree, extension);
    }

    /** A path of plain segments, and all below it. */
    public static PathPattern below(String path) {
        List<String> segments = segments(path);
        return new PathPattern(path, Set.of(), segments, Collections.nCopies(segments.size(), ""), true, "");
    }

    private static String literal(String segment, String text) {
        if (REGEX.matcher(segment).matches()) {
            throw wrong(
                    text,
                    "is a regular expression, which would match only itself. Write {id} for one segment, or end with /* for all below");
        }
        if (STRAY.matcher(segment).find()) {
            throw wrong(text, "has a wildcard that is not a whole segment, or more than a path");
        }
        try {
            return URLDecoder.decode(segment.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw wrong(text, "has a % that begins no escape");
        }
    }

    private static Set<String> methods(String words, String text) {
        Set<String> methods =
                new HashSet<>(Text.items(words.toUpperCase(Locale.ROOT).replaceAll("[ |]", ",")));
        for (String method : methods) {
            if (!METHODS.contains(method)) {
                throw wrong(
                        text,
                        "has no known method " + method
                                + Text.nearest(method, METHODS)
                                        .map(near -> " (did you mean " + near + "?)")
                                        .orElse(""));
            }
        }
        if (methods.contains("GET")) {
            methods.add("HEAD");
        }
        return Set.copyOf(methods);
    }

    private static IllegalArgumentException wrong(String text, String why) {
        return new IllegalArgumentException(Text.quote(text) + " " + why
                + "; expected such as \"/api/*, *.do, POST /login, GET|PUT /orders/{id}\"");
    }

    /** A path's segments as a container routes them: none empty, and no dots. */
    public static List<String> segments(String path) {
        List<String> segments = new ArrayList<>();
        for (int from = 0, to; from < path.length(); from = to + 1) {
            to = path.indexOf('/', from);
            to = to < 0 ? path.length() : to;
            String segment = path.substring(from, to);
            if (segment.equals("..")) {
                segments.subList(Math.max(0, segments.size() - 1), segments.size())
                        .clear();
            } else if (!segment.isEmpty() && !segment.equals(".")) {
                segments.add(segment);
            }
        }
        return segments;
    }

    /** Whether every path of another pattern matches this one too. Methods are left aside. */
    public boolean covers(PathPattern other) {
        int length = segments.size();
        boolean fits = subtree ? length <= other.segments.size() : length == other.segments.size() && !other.subtree;
        String otherEnd = other.subtree || other.segments.isEmpty()
                ? other.extension
                : other.segments.get(other.segments.size() - 1);
        return fits
                && otherEnd.endsWith(extension)
                && IntStream.range(0, length).allMatch(i -> allows(i, other.segments.get(i)));
    }

    /** Whether some path matches both patterns. Methods and extensions are left aside. */
    public boolean overlaps(PathPattern other) {
        int length = segments.size();
        int otherLength = other.segments.size();
        return (length == otherLength || (length < otherLength ? subtree : other.subtree))
                && IntStream.range(0, Math.min(length, otherLength))
                        .allMatch(i -> other.segments.get(i).equals(ANY) || allows(i, other.segments.get(i)));
    }

    /** Whether a request matches, in any letter case of its path. The method is in upper case. */
    public boolean matches(String method, List<String> path) {
        int length = segments.size();
        boolean fits = !subtree
                ? path.size() == length
                : extension.isEmpty()
                        ? path.size() >= length
                        : path.size() > length
                                && Text.lower(path.get(path.size() - 1)).endsWith(Text.lower(extension));
        return fits
                && (methods.isEmpty() || methods.contains(method))
                && IntStream.range(0, length).allMatch(i -> allows(i, path.get(i)));
    }

    private boolean allows(int position, String segment) {
        return segments.get(position).equals(ANY) || segments.get(position).equalsIgnoreCase(segment);
    }
}
