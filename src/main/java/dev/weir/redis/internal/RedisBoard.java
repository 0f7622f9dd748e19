package dev.weir.redis.internal;

import dev.weir.internal.store.Board;
import dev.weir.internal.support.Futures;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The board in Redis, kept by {@code board.lua}. */
final class RedisBoard implements Board {
    private static final String FEATURE = "the fleet's figures on the operator's page";

    private final SideScripts scripts;
    private final Script script;
    private final RedisKeys keys;
    private volatile long redisAheadMillis;

    RedisBoard(SideScripts scripts, Script script, RedisKeys keys) {
        this.scripts = scripts;
        this.script = script;
        this.keys = keys;
    }

    @Override
    public long nowMillis() {
        return System.currentTimeMillis() + redisAheadMillis;
    }

    @Override
    public CompletableFuture<?> post(String topic, Map<String, Entry> entries) {
        List<Object> arguments = new ArrayList<>(List.of(MOST_IN_A_TOPIC));
        entries.forEach(
                (name, entry) -> Collections.addAll(arguments, name, entry.untilMillis() + "\n" + entry.text()));
        return run(topic, arguments.toArray())
                .thenAccept(reply -> redisAheadMillis = Long.parseLong(reply.get(0)) - System.currentTimeMillis());
    }

    @Override
    public Map<String, Entry> read(String topic, int enough) {
        Map<String, Entry> entries = new LinkedHashMap<>();
        SideScripts.scan(cursor -> run(topic, cursor), enough, (name, value) -> {
            int end = value.indexOf('\n');
            entries.put(name, new Entry(Long.parseLong(value, 0, end, 10), value.substring(end + 1)));
        });
        return entries;
    }

    @Override
    public int size(String topic) {
        return Integer.parseInt(Futures.replyOf(run(topic)).get(0));
    }

    private CompletableFuture<List<String>> run(String topic, Object... arguments) {
        return scripts.run(FEATURE, script, List.of(keys.board(topic)), arguments);
    }
}
