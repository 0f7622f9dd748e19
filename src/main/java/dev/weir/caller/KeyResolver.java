package dev.weir.caller;

import java.util.Optional;

/**
 * A key source of the application's own, which key expressions then use by name. Make it a CDI bean, or list it for
 * {@code ServiceLoader}. It must be quick and thread-safe.
 *
 * <pre>{@code
 * public class TenantResolver implements KeyResolver {
 *     public String name() { return "tenant"; }
 *     public Optional<String> resolve(Caller caller) {
 *         return caller.user().map(user -> user.substring(user.indexOf('@') + 1));
 *     }
 * }
 * }</pre>
 */
public interface KeyResolver {
    /** {@return its name in key expressions, compared ignoring case and punctuation} */
    String name();

    /**
     * Names a caller. The value is readable in Redis and in logs, so it should be no secret.
     *
     * @param caller the call
     * @return the value, or empty to go on to the expression's next alternative. If it throws, that is logged and
     *     counts as empty.
     */
    Optional<String> resolve(Caller caller);
}
