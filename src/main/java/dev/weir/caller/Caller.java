package dev.weir.caller;

import static java.util.Objects.requireNonNull;

import dev.weir.caller.internal.CurrentRequest;
import java.util.Optional;
import java.util.concurrent.Executor;

/**
 * What is known of a call, for a {@link KeyResolver} to read. Outside a request, only arguments are present. A blank
 * value counts as missing. Only Weir implements it.
 */
public interface Caller {
    /**
     * Wraps an executor of your own, so that a task's limited calls count for the request that submitted it. Managed
     * executors and {@code AsyncContext.start} do this by themselves.
     *
     * @param executor runs the tasks; shutting it down stays your job
     * @return an executor that takes the caller along
     */
    static Executor propagate(Executor executor) {
        requireNonNull(executor, "executor");
        return task -> executor.execute(CurrentRequest.bind(CurrentRequest.carried(), requireNonNull(task, "task")));
    }

    /** {@return the client's address as it is counted: past trusted proxies, and for IPv6 cut to its prefix} */
    Optional<String> address();

    /** {@return the name of the signed-in user} */
    Optional<String> user();

    /**
     * {@return whether the signed-in user has a role}
     *
     * @param role the role's name
     */
    boolean hasRole(String role);

    /**
     * {@return a header's first value}
     *
     * @param name in any letter case
     */
    Optional<String> header(String name);

    /**
     * {@return a cookie's value}
     *
     * @param name the cookie's name
     */
    Optional<String> cookie(String name);

    /**
     * {@return a parameter of the query, or a field of a form or a JSON body, which the application can still read}
     *
     * @param name the parameter's name
     */
    Optional<String> param(String name);

    /**
     * {@return a request attribute}
     *
     * @param name the attribute's name
     */
    Optional<Object> attribute(String name);

    /**
     * {@return a claim of the user's token, from MicroProfile JWT or Spring Security}
     *
     * @param name the claim's name
     */
    Optional<String> claim(String name);

    /**
     * {@return an argument of the limited method; the filter has none}
     *
     * @param position from 0
     */
    Optional<Object> argument(int position);
}
