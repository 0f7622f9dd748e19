package dev.weir.caller.internal;

import java.util.function.Predicate;

/**
 * Something that a policy looked for in a request and did not find. If it turns up later in the same request, the
 * policy was applied too early.
 */
public record Miss(String policy, String what, Predicate<Request> isPresentIn) {}
