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

/** What servers call the fields that a replay needs: in nginx's patterns and in JSON. */
final class FieldNames {
    private static final Map<String, Fields.Kind> KINDS = new HashMap<>();
    private static final Pattern HEADER =
            Pattern.compile("(?:http_|request_(?=[A-Z])|(?:http\\.)?(?:request\\.|req\\.)?headers\\.|header_)(.+)");

    static {
        name(Fields.Kind.TIME, "time timestamp ts time_local time_iso8601 msec date datetime StartUTC start_time");
        name(
                Fields.Kind.PEER,
                "remote_addr remote_ip remote_host remote_address ip client client_ip client_address ClientHost source.ip"
                        + " request.remote_ip httpRequest.remoteIp downstream_remote_address remoteAddr");
        name(Fields.Kind.REQUEST, "request request_line");
        name(
                Fields.Kind.METHOD,
                "method verb request_method http_method http.request.method httpRequest.requestMethod");
        name(
                Fields.Kind.TARGET,
                "request_uri uri url path request_path request_url url.path url.original httpRequest.requestUrl");
        name(Fields.Kind.QUERY, "query query_string args url.query");
        name(
                Fields.Kind.STATUS,
                "status status_code response_code response_status DownstreamStatus http.response.status_code httpRequest.status");
        name(Fields.Kind.USER, "user username remote_user user_id ClientUsername");
    }

    private FieldNames() {}

    private static void name(Fields.Kind kind, String names) {
        Stream.of(names.split(" ")).forEach(name -> KINDS.put(Text.canonical(name), kind));
    }

    /** What to do with a value of this name; null if it is not needed. */
    static @Nullable BiConsumer<Fields, String> setter(String name) {
        String word = Text.canonical(name);
        Fields.Kind kind = KINDS.get(word);
        if (kind != null) {
            return setter(kind);
        }
        Matcher header = HEADER.matcher(name);
        if (List.of("xff", "forwardedfor", "xforwardedfor").contains(word)) {
            return header(LoggedRequest.FORWARDED);
        }
        return word.equals("useragent")
                ? header("user-agent")
                : header.matches() ? header(header.group(1).replace('_', '-')) : null;
    }

    static BiConsumer<Fields, String> setter(Fields.Kind kind) {
        return (fields, value) -> fields.put(kind, value);
    }

    static BiConsumer<Fields, String> header(String name) {
        String lower = Text.lower(name);
        return (fields, value) -> fields.putHeader(lower, value);
    }
}
