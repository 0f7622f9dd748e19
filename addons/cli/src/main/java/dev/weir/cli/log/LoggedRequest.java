package dev.weir.cli.log;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One line of a log.
 *
 * @param target the path and the query as they were sent
 * @param status zero if the log has none
 * @param headers by their names in lower case, with the forwarded-for field as {@link #FORWARDED}
 */
public record LoggedRequest(
        long micros,
        String peer,
        String method,
        String target,
        int status,
        @Nullable String user,
        Map<String, String> headers,
        String file,
        long line) {
    public static final String FORWARDED = "x-forwarded-for";

    LoggedRequest at(String inFile, long number) {
        return new LoggedRequest(micros, peer, method, target, status, user, headers, inFile, number);
    }
}
