package dev.weir.spring.internal;

import java.util.List;

/** The settings of one policy. Nothing is bound to it: the metadata names it, so that an IDE can complete them. */
public record PolicyProperties(
        String rate,
        String algorithm,
        String zone,
        String key,
        List<String> paths,
        List<String> excludePaths,
        List<String> urls,
        String maxPause,
        String stage,
        long cost,
        List<String> costs,
        String mode,
        String message,
        List<String> exempt,
        List<String> block,
        String unknownCaller,
        String plan,
        List<String> refundOn,
        String ban,
        String maxWait,
        int maxWaiting,
        String maxConcurrent,
        String maxHold,
        String settleFrom,
        String limitsFrom,
        List<String> notifyAt,
        String keepUsage,
        String onStoreFailure) {}
