package dev.weir.redis.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.internal.store.StoreFailure;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.Text;
import java.net.ConnectException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisConnectionException;
import org.redisson.client.WriteRedisConnectionException;

/** Tells what an exception of Redisson's says of Redis. */
final class RedisErrors {
    static final String CROSS_SLOT = "CROSSSLOT|same (hash )?slot";
    static final String NO_PERMISSION = "NOPERM|no permissions|can't (run|access)";

    private static final Pattern DETAILS = Pattern.compile("(?is)[.,]? ?(?:channel|command|node source|params):.*");
    private static final Pattern CREDENTIALS = Pattern.compile("://[^/\\s]*@");

    /** Errors with which Redis turns every script down before it has written. */
    private static final Pattern UNABLE = Pattern.compile(
            "\\b(OOM|READONLY|LOADING|BUSY|MASTERDOWN|CLUSTERDOWN|NOREPLICAS|MISCONF|maxmemory)\\b|" + CROSS_SLOT);

    /** Errors with which a Cluster turns a call down while its hash slot changes hands. */
    private static final Pattern MOVING = Pattern.compile("TRYAGAIN|RedisTryAgain|RedisNodeNotFound|\\bMOVED\\b");

    /** Signs of a connection that is set up wrongly, each with its cure. */
    private static final List<Map.Entry<Pattern, String>> SET_UP = List.of(
            cure("WRONGPASS|NOAUTH|ERR AUTH|invalid password|RedisAuthRequired", "Check the user and the password."),
            cure(NO_PERMISSION, "Give the user the permissions that Weir's manual lists."),
            cure("DB index|SELECT is not allowed", "Name a database that the server has; a Cluster has only 0."),
            cure("cluster support disabled", "This is no Cluster; use ratelimit.redis.url or singleServerConfig."),
            cure(
                    "(?i)unknown command.*eval",
                    "This server runs no scripts. If it is a Sentinel, use sentinelServersConfig in ratelimit.redis.config."),
            cure("protected mode", "Give the server a password, and Weir the same."),
            cure(
                    "(?i)certificat|CertPath",
                    "TLS failed. Trust the server's certificate, and connect by a name that it holds."));

    private RedisErrors() {}

    /** A class that is first needed while the heap is full stays unusable for good, so these are readied at start. */
    static void prepare() {
        of(new IllegalStateException("none yet"));
    }

    private static Map.Entry<Pattern, String> cure(String sign, String cure) {
        return Map.entry(Pattern.compile(sign), cure);
    }

    static StoreFailure of(Throwable thrown) {
        return of(thrown, true);
    }

    /** A redirection is an everyday matter only for a client that knows the masters of its Cluster. */
    static StoreFailure of(Throwable thrown, boolean knowsMasters) {
        Throwable outer = Futures.unwrap(thrown);
        if (outer instanceof StoreFailure known) {
            return known;
        }
        Throwable root = causes(outer).reduce(outer, (first, last) -> last);
        String brief =
                DETAILS.matcher(requireNonNullElse(root.getMessage(), "")).replaceFirst("");
        String words = root.getClass().getSimpleName()
                + (brief.isEmpty()
                        ? ""
                        : " " + Text.quote(CREDENTIALS.matcher(brief).replaceAll("://")));
        String cure = cureFor(root, words, knowsMasters);
        if (cure != null) {
            return new StoreFailure(StoreFailure.Kind.SET_UP, words + ". " + cure, false);
        }
        if (MOVING.matcher(words).find()) {
            return new StoreFailure(
                    knowsMasters || words.contains("TRYAGAIN") ? StoreFailure.Kind.MOVING : StoreFailure.Kind.OUTAGE,
                    words,
                    false);
        }
        boolean unable = UNABLE.matcher(words).find()
                || causes(outer)
                        .anyMatch(cause -> cause instanceof RedisConnectionException
                                || cause instanceof WriteRedisConnectionException
                                || cause instanceof ConnectException);
        return new StoreFailure(unable ? StoreFailure.Kind.OUTAGE : StoreFailure.Kind.ONE_CALL, words, !unable);
    }

    private static @Nullable String cureFor(Throwable root, String words, boolean knowsMasters) {
        if (root instanceof LinkageError || root instanceof ClassNotFoundException) {
            return "Are Netty's JARs of one version? Import io.netty:netty-bom.";
        }
        if (!knowsMasters && words.contains("MOVED")) {
            return "This is one node of a Cluster. Name it under clusterServersConfig, in a file that ratelimit.redis.config points to.";
        }
        return SET_UP.stream()
                .filter(entry -> entry.getKey().matcher(words).find())
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(null);
    }

    /** Whatever keeps a connection or a probe from working keeps every call from it. */
    static StoreFailure ofConnecting(Throwable thrown) {
        StoreFailure failure = of(thrown);
        return failure.kind == StoreFailure.Kind.SET_UP || failure.kind == StoreFailure.Kind.OUTAGE
                ? failure
                : new StoreFailure(StoreFailure.Kind.OUTAGE, String.valueOf(failure.getMessage()), false);
    }

    /** Whether Redis's own words, and not the command that Redisson quotes after them, match a pattern. */
    static boolean says(Throwable thrown, String regex) {
        return Pattern.compile(regex)
                .matcher(String.valueOf(of(thrown).getMessage()))
                .find();
    }

    private static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause);
    }
}
