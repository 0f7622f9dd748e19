package dev.weir.cli.log;

import dev.weir.internal.key.IpAddress;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gathers the fields of one line, whatever its form, and makes a request of them. */
final class Fields {
    /** What a field can mean. */
    enum Kind {
        TIME,
        PEER,
        REQUEST,
        METHOD,
        TARGET,
        QUERY,
        STATUS,
        USER
    }

    private final Set<String> wantedHeaders;
    private final Times times = new Times();
    private final Map<Kind, String> values = new EnumMap<>(Kind.class);
    private Map<String, String> headers = Map.of();

    /** Lines wait in memory to be sorted, so only these headers are kept. */
    Fields(Set<String> wantedHeaders) {
        this.wantedHeaders = wantedHeaders;
    }

    void clear() {
        values.clear();
        headers = Map.of();
    }

    /** Servers write a dash for what is missing. The first value of a kind stands. */
    void put(Kind kind, String value) {
        if (isPresent(value)) {
            values.putIfAbsent(kind, value);
        }
    }

    void putHeader(String name, String value) {
        if (wantedHeaders.contains(name) && isPresent(value)) {
            headers = headers.isEmpty() ? new HashMap<>(4) : headers;
            headers.putIfAbsent(name, value);
        }
    }

    private static boolean isPresent(String value) {
        return !value.isEmpty() && !value.equals("-");
    }

    /** Null if the time, the address or the request is missing or cannot be read. */
    @Nullable
    LoggedRequest request() {
        String request = values.get(Kind.REQUEST);
        int space = request == null ? -1 : request.indexOf(' ');
        if (request != null && space > 0) {
            int version = request.lastIndexOf(" HTTP/");
            put(Kind.METHOD, request.substring(0, space));
            put(Kind.TARGET, request.substring(space + 1, version > space ? version : request.length()));
        }
        String method = values.get(Kind.METHOD);
        String target = pathOf(values.getOrDefault(Kind.TARGET, ""));
        String peer = values.get(Kind.PEER);
        String status = values.getOrDefault(Kind.STATUS, "000").replace(".0", "");
        long micros = times.micros(values.getOrDefault(Kind.TIME, ""));
        if (method == null
                || target == null
                || peer == null
                || IpAddress.parse(peer) == null
                || micros < 0
                || !isStatus(status)) {
            return null;
        }
        String query = values.get(Kind.QUERY);
        if (query != null && target.indexOf('?') < 0) {
            target += query.startsWith("?") ? query : "?" + query;
        }
        return new LoggedRequest(
                micros, peer, method, target, Integer.parseInt(status), values.get(Kind.USER), headers);
    }

    private static boolean isStatus(String text) {
        return text.length() == 3
                && Character.isDigit(text.charAt(0))
                && Character.isDigit(text.charAt(1))
                && Character.isDigit(text.charAt(2));
    }

    /** A load balancer writes the whole URL. */
    private static @Nullable String pathOf(String target) {
        if (target.startsWith("/") || target.equals("*")) {
            return target;
        }
        int host = target.indexOf("://");
        int path = target.indexOf('/', host + 3);
        return host < 0 ? null : path < 0 ? "/" : target.substring(path);
    }

    /** Where a text next stands that no backslash escapes; -1 if nowhere. */
    static int find(String text, String line, int from) {
        int at = line.indexOf(text, from);
        while (at > from && text.charAt(0) == '"' && isEscaped(line, at)) {
            at = line.indexOf(text, at + 1);
        }
        return at;
    }

    private static boolean isEscaped(String line, int at) {
        int start = at;
        while (start > 0 && line.charAt(start - 1) == '\\') {
            start--;
        }
        return (at - start) % 2 == 1;
    }
}
