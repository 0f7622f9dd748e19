package dev.weir.redis.internal;

import dev.weir.internal.support.Futures;
import dev.weir.internal.usage.UsageStore;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Usage by day in Redis, kept by {@code usage.lua}. A day's callers are spread over pages, so that no one key grows
 * large.
 */
final class RedisUsage implements UsageStore {
    /** Part of the stored format. */
    private static final int PAGES = 32;

    private static final String BATCHES = " batches";

    private final SideScripts scripts;
    private final Script script;
    private final RedisKeys keys;

    RedisUsage(SideScripts scripts, Script script, RedisKeys keys) {
        this.scripts = scripts;
        this.script = script;
        this.keys = keys;
    }

    private CompletableFuture<List<String>> run(String key, Object... arguments) {
        return scripts.run("keep-usage", script, List.of(key), arguments);
    }

    private Map<String, String> readAll(String key) {
        Map<String, String> fields = new HashMap<>();
        SideScripts.scan(cursor -> run(key, "read", cursor), Integer.MAX_VALUE, fields::put);
        return fields;
    }

    @Override
    public int pages() {
        return PAGES;
    }

    @Override
    public void add(String policyId, Batch batch) {
        List<Object> arguments = new ArrayList<>(List.of("add", " " + batch.node(), batch.number()));
        batch.permits().forEach((caller, permits) -> Collections.addAll(arguments, caller, permits));
        Futures.replyOf(run(keys.usage(policyId, batch.day(), batch.page()), arguments.toArray()));
    }

    @Override
    public long read(String policyId, LocalDate day, Consumer<Map<String, Long>> parts) {
        long batches = 0;
        for (int page = 0; page < PAGES; page++) {
            Map<String, String> fields = readAll(keys.usage(policyId, day, page));
            batches += Long.parseLong(fields.getOrDefault(BATCHES, "0"));
            Map<String, Long> totals = new TreeMap<>();
            fields.forEach((field, permits) -> {
                if (!field.startsWith(" ")) {
                    totals.put(field, Long.parseLong(permits));
                }
            });
            parts.accept(totals);
        }
        return batches;
    }

    @Override
    public boolean dropSome(String policyId, LocalDate day) {
        for (int page = 0; page < PAGES; page++) {
            Futures.replyOf(run(keys.usage(policyId, day, page), "drop"));
        }
        return true;
    }

    @Override
    public Map<String, String> ledger(String policyId) {
        return readAll(keys.ledger(policyId));
    }

    @Override
    public void enter(String policyId, String name, String text, long nowMillis) {
        Futures.replyOf(run(keys.ledger(policyId), "enter", name, text, nowMillis));
    }
}
