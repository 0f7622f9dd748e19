package dev.weir.cdi;

import dev.weir.Algorithm;
import dev.weir.RateLimitExceededException;
import jakarta.enterprise.util.Nonbinding;
import jakarta.interceptor.InterceptorBinding;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Limits calls to a bean's method, or to each method of a bean or of the beans of a stereotype.
 *
 * <pre>
 * &#64;RateLimited(rate = "5/5min", key = "ip")
 * public Response login(Credentials credentials) { ... }
 *
 * &#64;RateLimited("export")
 * public Report export() { ... }
 * </pre>
 *
 * <p>A refusal throws {@link RateLimitExceededException} before the body runs; a method that returns a
 * {@code CompletionStage} gets a failed one. A method's annotations replace its class's, and several are all or
 * nothing. Settings beat the members here. As with any interceptor, a bean's calls to itself are not limited.
 */
@Documented
@Inherited
@InterceptorBinding
@Repeatable(RateLimited.List.class)
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface RateLimited {
    /** The {@link #cost} that leaves it to the policy. */
    long POLICY_COST = Long.MIN_VALUE;

    /** The {@link #maxConcurrent} that leaves it to the policy. */
    int POLICY_CONCURRENCY = Integer.MIN_VALUE;

    /**
     * {@return the policy's name} All who name a policy share its counters. Without a name each method counts alone,
     * and its settings stand under {@code <class name>.<method>}.
     */
    @Nonbinding
    String value() default "";

    /** {@return rates, such as {@code 5/5min}} A policy with no name and no rate gets {@code default-rate}. */
    @Nonbinding
    String rate() default "";

    /** {@return a key expression, such as {@code user} or {@code lower(arg:0.username)}} The default is {@code ip}. */
    @Nonbinding
    String key() default "";

    /** {@return the algorithm} */
    @Nonbinding
    Algorithm algorithm() default Algorithm.AUTO;

    /** {@return how many permits a call takes} */
    @Nonbinding
    long cost() default POLICY_COST;

    /** {@return an argument that gives the cost, such as {@code arg:0}: a number, or the size of a collection} */
    @Nonbinding
    String costFrom() default "";

    /**
     * {@return where the true cost is found after the call, such as {@code result:usage.totalTokens}} Also
     * {@code attribute:tokens} or {@code response-header:X-Cost}. The cost is then only an estimate.
     */
    @Nonbinding
    String settleFrom() default "";

    /**
     * {@return how many calls of one caller may be in progress} With it, a policy needs no rate and gets no default.
     */
    @Nonbinding
    int maxConcurrent() default POLICY_CONCURRENCY;

    /** {@return what to tell a refused caller, in any language} */
    @Nonbinding
    String message() default "";

    /** Holds repeated {@link RateLimited} annotations. */
    @Documented
    @Inherited
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.METHOD, ElementType.TYPE})
    @interface List {
        /** {@return the annotations} */
        RateLimited[] value();
    }
}
