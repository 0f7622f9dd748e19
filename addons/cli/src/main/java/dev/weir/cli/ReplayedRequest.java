package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.caller.internal.Params;
import dev.weir.caller.internal.Request;
import dev.weir.caller.internal.RequestTarget;
import dev.weir.cli.log.LoggedRequest;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.key.KeyTerm;
import dev.weir.internal.path.RawPaths;
import dev.weir.internal.support.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A line of a log, as a policy's key reads a request. {@code path} is null outside the application. */
record ReplayedRequest(LoggedRequest line, @Nullable List<String> path, String forwardedHeader) implements Request {
    @Override
    public String peer() {
        return line.peer();
    }

    @Override
    public @Nullable String user() {
        return line.user();
    }

    /** A log does not say which header its forwarded-for field is of, so it stands for the one that is trusted. */
    @Override
    public List<String> headerLines(String name) {
        if (line.headers().isEmpty()) {
            return List.of();
        }
        String value = line.headers().get(Text.lower(name));
        value = value == null && name.equals(forwardedHeader) ? line.headers().get(LoggedRequest.FORWARDED) : value;
        return value == null ? List.of() : List.of(value);
    }

    @Override
    public Map<String, String> cookies() {
        Map<String, String> cookies = new HashMap<>();
        headerLines("Cookie").stream()
                .flatMap(header -> Stream.of(header.split("; ?")))
                .map(cookie -> cookie.split("=", 2))
                .forEach(parts -> cookies.putIfAbsent(parts[0], parts.length > 1 ? parts[1] : ""));
        return cookies;
    }

    @Override
    public @Nullable RequestTarget target() {
        return path == null ? null : new RequestTarget(line.method().toUpperCase(Locale.ROOT), List.of(path), null);
    }

    @Override
    public Params params() {
        return (name, strict) -> paramValues(name);
    }

    private List<String> paramValues(String name) {
        int query = line.target().indexOf('?');
        return query < 0
                ? List.of()
                : Stream.of(line.target().substring(query + 1).split("&"))
                        .map(pair -> pair.split("=", 2))
                        .filter(parts -> RawPaths.decode(parts[0], UTF_8).equals(name))
                        .map(parts -> parts.length > 1 ? RawPaths.decode(parts[1], UTF_8) : "")
                        .toList();
    }

    boolean has(KeyTerm term) {
        return switch (term.source()) {
            case GLOBAL, IP, PATH, ROUTE -> true;
            case USER -> user() != null;
            case HEADER -> !headerLines(term.name()).isEmpty();
            case COOKIE -> cookies().containsKey(term.name());
            case PARAM -> !paramValues(term.name()).isEmpty();
            case ARG, ATTRIBUTE, CLAIM, BASIC, HOST, ROLE, RESOLVER -> false;
        };
    }

    /** Whether the key may have been in a form, which no log has. */
    boolean mayHide(KeyExpression key) {
        return !line.method().equals("GET")
                && key.terms().anyMatch(term -> term.source() == KeySource.PARAM && !has(term));
    }
}
