package dev.weir.bench;

import java.util.concurrent.CompletionStage;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;

/** A limiter that takes one permit for the key with a number, through its blocking API and through its other one. */
record Contender(IntPredicate blocking, IntFunction<CompletionStage<Boolean>> async) {}
