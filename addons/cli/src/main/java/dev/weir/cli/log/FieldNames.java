package dev.weir.cli.log;

import dev.weir.internal.support.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What servers call the fields that a replay needs: in nginx's patterns, in JSON and in a W3C log's header. */
final class FieldNames {
    private static final Map<String, BiConsumer<Fields, String>> SETTERS = new HashMap<>();
    private static final Pattern HEADER = Pattern.compile(
            "(?:http_|request_(?=[A-Z])|(?i:(?:http\\.)?(?:request\\.?|req\\.)?headers\\.)|header_|cs\\()([^)]+)\\)?");

    static {
        name(Fields.Kind.DATE, "date");
        name(
                Fields.Kind.TIME,
                "StartUTC start_time EdgeStartTimestamp timestamp(ms) msec time_iso8601 time_local ts timestamp datetime time");
        name(
                Fields.Kind.PEER,
                "ClientAddr downstream_remote_address request.remote_ip remote_addr remote_ip remote_address c-ip client_ip client_address source.ip httpRequest.remoteIp remote_host ip client ClientHost host");
        name(Fields.Kind.REQUEST, "request request_line");
        name(
                Fields.Kind.METHOD,
                "request_method ClientRequestMethod cs-method http_method http.request.method httpRequest.requestMethod method verb");
        name(
                Fields.Kind.TARGET,
                "request_uri ClientRequestURI x-envoy-origin-path url.original httpRequest.requestUrl cs-uri cs-uri-stem request_url uri url request_path ClientRequestPath url.path path");
        name(Fields.Kind.QUERY, "query_string cs-uri-query url.query args query");
        name(
                Fields.Kind.STATUS,
                "DownstreamStatus EdgeResponseStatus sc-status response_code response_status http.response.status_code httpRequest.status status_code status");
        name(Fields.Kind.USER, "remote_user ClientUsername cs-username username user_id user");
        Stream.of("xff", "forwardedfor", "xforwardedfor")
                .forEach(name -> SETTERS.put(name, header(LoggedRequest.FORWARDED)));
        Stream.of("useragent", "clientrequestuseragent").forEach(name -> SETTERS.put(name, header("user-agent")));
        // Traefik has the whole forwarded-for list there if a request has one.
        SETTERS.merge("clienthost", header(LoggedRequest.FORWARDED), BiConsumer::andThen);
    }

    private FieldNames() {}

    /** Where a line has several of the names, the first here stands. */
    private static void name(Fields.Kind kind, String names) {
        List<String> all = List.of(names.split(" ", -1));
        all.forEach(name -> {
            int rank = all.indexOf(name);
            SETTERS.put(Text.canonical(name), (fields, value) -> fields.put(kind, rank, value));
        });
    }

    /** What to do with a value of this name; null if it is not needed. */
    static @Nullable BiConsumer<Fields, String> setter(String name) {
        BiConsumer<Fields, String> known = SETTERS.get(Text.canonical(name));
        Matcher header = HEADER.matcher(name);
        return known == null && header.matches() ? header(header.group(1).replace('_', '-')) : known;
    }

    static BiConsumer<Fields, String> setter(Fields.Kind kind) {
        return (fields, value) -> fields.put(kind, value);
    }

    static BiConsumer<Fields, String> header(String name) {
        String lower = Text.lower(name);
        return (fields, value) -> fields.putHeader(lower, value);
    }
}
