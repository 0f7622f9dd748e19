package dev.weir.redis.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.internal.store.StoreFailure;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.Warnings;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Runs the scripts of features that decide no call, and that need permissions of their own. */
final class SideScripts {
    private final ConnectionKeeper keeper;
    private final Warnings warnings;

    SideScripts(ConnectionKeeper keeper, Warnings warnings) {
        this.keeper = keeper;
        this.warnings = warnings;
    }

    /** The future fails with a {@link StoreFailure}. */
    CompletableFuture<List<String>> run(String feature, Script script, List<Object> scriptKeys, Object... arguments) {
        Object[] bytes = Script.arguments(arguments);
        return runAside(
                        (String) scriptKeys.get(0),
                        feature,
                        calls -> calls.<List<byte[]>>eval(script, RedissonVersions.LIST, scriptKeys, bytes))
                .thenApply(reply ->
                        reply.stream().map(item -> new String(item, UTF_8)).toList());
    }

    /** Runs a feature that needs permissions of its own. Their lack is no reason to stop sharing the other limits. */
    <T> CompletableFuture<T> runAside(String key, String feature, Function<Calls, CompletableFuture<T>> step) {
        return keeper.onConnection(
                key,
                batcher -> step.apply(batcher.calls).whenComplete((result, failure) -> {
                    if (failure != null && RedisErrors.says(failure, RedisErrors.NO_PERMISSION)) {
                        warnings.add(
                                feature,
                                () -> "Redis does not let Weir use " + feature + ": "
                                        + RedisErrors.of(failure).getMessage());
                    } else if (failure != null) {
                        batcher.calls.report(key, RedisErrors.of(failure));
                    }
                }));
    }

    /**
     * Reads a hash, until it has enough. A page is the next cursor, and then fields and values. A field may come twice.
     */
    static void scan(
            Function<String, CompletableFuture<List<String>>> pageAt, int enough, BiConsumer<String, String> found) {
        String cursor = "0";
        long fields = 0;
        do {
            List<String> page = Futures.replyOf(pageAt.apply(cursor));
            cursor = forEachPair(page, found);
            fields += page.size() / 2;
        } while (!cursor.equals("0") && fields < enough);
    }

    /** Hands over the fields and values that follow a reply's first item, and returns that item. */
    static String forEachPair(List<String> reply, BiConsumer<String, String> found) {
        for (int i = 1; i + 1 < reply.size(); i += 2) {
            found.accept(reply.get(i), reply.get(i + 1));
        }
        return reply.get(0);
    }
}
