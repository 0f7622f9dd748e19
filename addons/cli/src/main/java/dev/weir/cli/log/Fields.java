package dev.weir.cli.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.internal.key.IpAddress;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gathers the fields of one line, whatever its form, and makes a request of them. */
final class Fields {
    /** What a field can mean. */
    enum Kind {
        DATE,
        TIME,
        PEER,
        REQUEST,
        METHOD,
        TARGET,
        QUERY,
        STATUS,
        USER
    }

    private static final Pattern ESCAPED_BYTES = Pattern.compile("(?:\\\\x\\p{XDigit}{2})++");

    private final Set<String> wantedHeaders;
    final Times times;
    private final Map<Kind, String> values = new EnumMap<>(Kind.class);
    private final Map<Kind, Integer> ranks = new EnumMap<>(Kind.class);
    private Map<String, String> headers = Map.of();

    /** Lines wait in memory to be sorted, so only these headers are kept. */
    Fields(Set<String> wantedHeaders, Times times) {
        this.times = times;
        this.wantedHeaders = wantedHeaders;
    }

    void clear() {
        values.clear();
        ranks.clear();
        headers = Map.of();
    }

    /** Servers write a dash for what is missing. The first value of a kind stands. */
    void put(Kind kind, String value) {
        if (isPresent(value)) {
            values.putIfAbsent(kind, value);
        }
    }

    /** Of several fields that can mean the same, the lowest rank stands, and an address only if it is one. */
    void put(Kind kind, int rank, String value) {
        if (isPresent(value)
                && rank < ranks.getOrDefault(kind, Integer.MAX_VALUE)
                && (kind != Kind.PEER || IpAddress.parse(value) != null)) {
            values.put(kind, value);
            ranks.put(kind, rank);
        }
    }

    /** Caddy and Traefik log one word in place of every credential, which would make all callers one. */
    void putHeader(String name, String value) {
        if (wantedHeaders.contains(name) && isPresent(value) && !value.equals("REDACTED")) {
            headers = headers.isEmpty() ? new HashMap<>(4) : headers;
            headers.putIfAbsent(name, unescaped(value));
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
        String peer = values.containsKey(Kind.PEER) ? values.get(Kind.PEER) : lastHop();
        String status = values.getOrDefault(Kind.STATUS, "000").replace(".0", "");
        long micros = times.micros(moment());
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
        int code = Integer.parseInt(status);
        // nginx logs the name that a request has tried, also if its password was wrong.
        String user = code == 401 || !values.containsKey(Kind.USER) ? null : unescaped(values.get(Kind.USER));
        // Names that were not in UTF-8 can no longer be told apart.
        boolean isGarbled = (user != null && user.indexOf(0xFFFD) >= 0)
                || (!headers.isEmpty() && headers.values().stream().anyMatch(value -> value.indexOf(0xFFFD) >= 0));
        return isGarbled
                ? null
                : new LoggedRequest(micros, peer, method, unescaped(target), code, user, headers, "", 0);
    }

    private String moment() {
        String date = values.getOrDefault(Kind.DATE, "");
        String time = values.getOrDefault(Kind.TIME, date);
        return time.indexOf(':') == 2 ? date + " " + time : time;
    }

    /** Envoy logs no peer by default, and adds it to the forwarded-for list. */
    private @Nullable String lastHop() {
        String hops = headers.get(LoggedRequest.FORWARDED);
        return hops == null ? null : hops.substring(hops.lastIndexOf(',') + 1).strip();
    }

    /** nginx and Apache write a byte beyond ASCII as {@code \xC3}. */
    private static String unescaped(String value) {
        return !value.contains("\\x")
                ? value
                : ESCAPED_BYTES
                        .matcher(value)
                        .replaceAll(bytes -> Matcher.quoteReplacement(
                                new String(HexFormat.of().parseHex(bytes.group().replace("\\x", "")), UTF_8)));
    }

    private static boolean isStatus(String text) {
        // A client that left before any answer has the status 0.
        return text.equals("0")
                || (text.length() == 3
                        && Character.isDigit(text.charAt(0))
                        && Character.isDigit(text.charAt(1))
                        && Character.isDigit(text.charAt(2)));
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
