package dev.weir.redis.internal;

import dev.weir.internal.store.StoreFailure;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.Text;
import java.net.ConnectException;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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

    private RedisErrors() {}

    static StoreFailure of(Throwable thrown) {
        Throwable outer = Futures.unwrap(thrown);
        if (outer instanceof StoreFailure known) {
            return known;
        }
        Throwable root = causes(outer).reduce(outer, (first, last) -> last);
        String brief = DETAILS.matcher(String.valueOf(root.getMessage())).replaceFirst("");
        String words = root.getClass().getSimpleName() + " "
                + Text.quote(CREDENTIALS.matcher(brief).replaceAll("://"));
        if (root instanceof LinkageError || root instanceof ClassNotFoundException) {
            return new StoreFailure(
                    StoreFailure.Kind.SET_UP,
                    words + ". Are Netty's JARs of one version? Import io.netty:netty-bom.",
                    false);
        }
        boolean unable = UNABLE.matcher(brief).find()
                || causes(outer)
                        .anyMatch(cause -> cause instanceof RedisConnectionException
                                || cause instanceof WriteRedisConnectionException
                                || cause instanceof ConnectException);
        return new StoreFailure(unable ? StoreFailure.Kind.OUTAGE : StoreFailure.Kind.ONE_CALL, words, !unable);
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
