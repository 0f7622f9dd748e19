package dev.weir.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.Decision;
import dev.weir.RateLimitExceededException;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.caller.internal.BadCallException;
import dev.weir.config.internal.Settings;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Json;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Why Weir ends a request, in HTTP's terms.
 *
 * @param refusal the decision, if a limit on the caller was the reason
 * @param retrySeconds when to try again after a 503; zero if that is not known
 */
public record Rejection(
        int status, String title, String detail, @Nullable Decision refusal, long retrySeconds) {
    public static final String PROBLEM_JSON = "application/problem+json";

    private static final String QUOTA_EXCEEDED = "https://iana.org/assignments/http-problem-types#quota-exceeded";
    private static final int DEEPEST_CAUSE = 16;

    public Rejection(int status, String title, String detail, @Nullable Decision refusal) {
        this(status, title, detail, refusal, status == 503 ? 1 : 0);
    }

    public static Rejection of(Decision refusal) {
        if (refusal instanceof CallResult result
                && result.refusals()
                        .anyMatch(one ->
                                !one.permitRequest.policy.definition.urls().isEmpty())) {
            // The limit is between this application and its partner, and no fault of whoever called.
            return new Rejection(
                    503,
                    "Service Unavailable",
                    "A service that this one depends on is busy. Try again later.",
                    null,
                    refusal.retryAfter().map(Durations::secondsUp).orElse(0L));
        }
        return new Rejection(429, "Quota Exceeded", refusal.message().orElse(""), refusal);
    }

    /** The rejection that an exception stands for, however containers have wrapped it; null if it is none of ours. */
    public static @Nullable Rejection causing(Throwable thrown) {
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++, cause = cause.getCause()) {
            if (cause instanceof RateLimitExceededException refused) {
                // An exception that an older Weir serialized has lost its decision on the way.
                Decision decision = refused.decision();
                return decision == null
                        ? new Rejection(429, "Too Many Requests", String.valueOf(refused.getMessage()), null)
                        : of(decision);
            }
            if (cause instanceof RateLimiterUnavailableException) {
                return new Rejection(
                        503, "Service Unavailable", "The rate limiter is unavailable. Try again shortly.", null);
            }
            if (cause instanceof BadCallException shed && shed.status == 503) {
                // Clients that were all told the same time would all come back at once.
                return new Rejection(
                        503,
                        "Service Unavailable",
                        String.valueOf(shed.getMessage()),
                        null,
                        ThreadLocalRandom.current().nextLong(1, 6));
            }
            if (cause instanceof BadCallException bad) {
                return new Rejection(
                        bad.status,
                        Map.of(403, "Forbidden", 413, "Content Too Large", 415, "Unsupported Media Type")
                                .getOrDefault(bad.status, "Bad Request"),
                        String.valueOf(bad.getMessage()),
                        null);
            }
        }
        return null;
    }

    /** Sets this rejection's headers. {@code earlier} has the limits that admitted the request before it. */
    public void writeHeaders(Settings.Http style, LimitHeaders earlier, BiConsumer<String, String> setHeader) {
        setHeader.accept("Cache-Control", "no-store");
        if (refusal != null) {
            if (refusal instanceof CallResult result) {
                earlier.add(result).write(style, true, setHeader);
            }
            refusal.retryAfter()
                    .ifPresent(wait -> setHeader.accept("Retry-After", Long.toString(Durations.secondsUp(wait))));
        } else if (retrySeconds > 0) {
            setHeader.accept("Retry-After", Long.toString(retrySeconds));
        }
    }

    /** The same for a person, who has opened a page. */
    public byte[] html() {
        String heading = status == 429 ? "Too Many Requests" : title;
        String text = detail.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
        return ("<!doctype html>\n<meta name=\"viewport\" content=\"width=device-width\">\n<title>" + heading
                        + "</title>\n<h1>" + heading + "</h1>\n<p>" + text + "</p>\n")
                .getBytes(UTF_8);
    }

    /** The body of RFC 9457. Call it after {@link #writeHeaders}, whose names it repeats. */
    public byte[] problem(LimitHeaders headers) {
        Map<String, @Nullable Object> problem = Json.object(
                "type",
                refusal == null ? "about:blank" : QUOTA_EXCEEDED,
                "title",
                title,
                "status",
                status,
                "detail",
                detail);
        if (refusal != null) {
            List<String> names = headers.violatedNames();
            problem.put("violated-policies", names.isEmpty() ? refusal.violatedPolicies() : names);
        }
        return Json.write(problem).getBytes(UTF_8);
    }
}
