package dev.weir.redis.internal;

import dev.weir.internal.support.Text;
import java.util.regex.Pattern;

/** Redis gave no usable answer. It has no cause attached, because Redisson's messages quote whole commands. */
final class RedisFailure extends Exception {
    private static final long serialVersionUID = 1L;
    private static final Pattern DETAILS = Pattern.compile("(?is)[.,]? ?(?:channel|command|node source|params):.*");
    private static final Pattern CREDENTIALS = Pattern.compile("://[^/\\s]*@");

    final boolean timedOut;

    private RedisFailure(String message, boolean timedOut) {
        super(message, null, false, false);
        this.timedOut = timedOut;
    }

    static RedisFailure timeout() {
        return new RedisFailure("no answer within the timeout", true);
    }

    static RedisFailure of(Throwable failure) {
        Throwable root = root(failure);
        boolean clash = root instanceof LinkageError || root instanceof ClassNotFoundException;
        String cure = clash ? " (are Netty's JARs of one version? Import io.netty:netty-bom)" : "";
        String brief = DETAILS.matcher(String.valueOf(root.getMessage())).replaceFirst("");
        return new RedisFailure(
                root.getClass().getSimpleName() + " "
                        + Text.quote(CREDENTIALS.matcher(brief).replaceAll("://")) + cure,
                false);
    }

    /** Whether Redis's own words, and not the command that Redisson quotes after them, hold this text. */
    static boolean says(Throwable failure, String text) {
        return DETAILS.matcher(String.valueOf(root(failure).getMessage()))
                .replaceFirst("")
                .contains(text);
    }

    private static Throwable root(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause == null ? failure : root(cause);
    }
}
