package dev.weir.redis.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.StoreOptions;
import dev.weir.internal.store.UsageBook;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.support.Scheduler;
import java.lang.System.Logger.Level;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Usage by day in Redis, kept by {@code usage.lua}.
 *
 * <p>A node sums its calls up, and sends the sums twice a second. A day's callers are spread over several pages, so
 * that no one Redis key grows large. For each page a node has one numbered batch under way, and sends it again until
 * Redis confirms it. Redis remembers the number, so nothing is lost in an outage and nothing counts twice.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A batch that fails goes again with the next ones.
final class RedisUsage implements UsageBook {
    /** Part of the stored format. */
    private static final int PAGES = 32;

    private static final int MOST_IN_A_BATCH = 500;
    private static final Duration SEND_EVERY = Duration.ofMillis(500);
    private static final String FEATURE = "keep-usage";

    private record PageId(String policyId, LocalDate day, int number) {}

    private static final class Page {
        final Map<CallerId, Long> unsent = new HashMap<>();
        final CompiledPolicy policy;
        /** The script's arguments for the batch that Redis has not confirmed. */
        @Nullable
        List<Object> batch;

        CompletableFuture<?> sending = completedFuture(true);

        Page(CompiledPolicy policy) {
            this.policy = policy;
        }
    }

    private final String node = " " + Long.toHexString(new SecureRandom().nextLong());
    private final SideScripts scripts;
    private final Script script;
    private final RedisKeys keys;
    private final StoreOptions options;
    private final Backend local;
    private final Scheduler sender = new Scheduler("weir-usage", MicroClock.SYSTEM);
    private final Map<PageId, Page> pages = new HashMap<>();
    private final Map<String, Integer> unsentByPolicy = new HashMap<>();
    private long lastBatch;
    private boolean started;

    /** {@code local} has the node's clock and warnings. */
    RedisUsage(SideScripts scripts, Script script, RedisKeys keys, StoreOptions options, Backend local) {
        this.scripts = scripts;
        this.script = script;
        this.keys = keys;
        this.options = options;
        this.local = local;
    }

    @Override
    public synchronized void add(CompiledPolicy policy, LocalDate day, CallerId caller, long permits) {
        if (!started) {
            started = true;
            sender.every(() -> SEND_EVERY, this::sendAll);
        }
        PageId id = new PageId(policy.id, day, Math.floorMod(caller.toString().hashCode(), PAGES));
        Page page = pages.computeIfAbsent(id, unused -> new Page(policy));
        if (!page.unsent.containsKey(caller)) {
            if (unsentByPolicy.getOrDefault(policy.id, 0) >= options.memory().callersOfList()) {
                UsageBook.warnOfLoss(policy, local.health().warnings);
                return;
            }
            unsentByPolicy.merge(policy.id, 1, Integer::sum);
        }
        page.unsent.merge(caller, permits, Long::sum);
    }

    private synchronized CompletableFuture<?> sendAll() {
        pages.values().removeIf(page -> page.batch == null && page.unsent.isEmpty() && page.sending.isDone());
        List<CompletableFuture<?>> sendings = new ArrayList<>();
        pages.forEach((id, page) -> {
            page.sending = page.sending.isDone() ? send(id, page) : page.sending;
            sendings.add(page.sending);
        });
        return Futures.all(sendings);
    }

    /** Sends batches until one is not full, or fails. */
    private synchronized CompletableFuture<?> send(PageId id, Page page) {
        boolean hasMore = page.batch != null || page.unsent.size() > MOST_IN_A_BATCH;
        if (page.batch == null && page.unsent.isEmpty()) {
            return completedFuture(true);
        }
        List<Object> batch = requireNonNullElseGet(page.batch, () -> nextBatch(id, page));
        page.batch = batch;
        return scripts.run(FEATURE, script, keyOf(id), batch.toArray())
                .handle((done, failure) -> failure == null && confirm(page) && hasMore)
                .thenCompose(goesOn -> goesOn ? send(id, page).thenApply(sent -> true) : completedFuture(true));
    }

    private synchronized boolean confirm(Page page) {
        page.batch = null;
        return true;
    }

    private List<Object> nextBatch(PageId id, Page page) {
        long lifetimeMillis = Math.max(
                1000,
                page.policy.usageExpiry(id.day).toEpochMilli()
                        - local.clock().date(local.clock().now()) / 1000);
        List<Object> batch = new ArrayList<>(List.of(node, ++lastBatch, lifetimeMillis));
        List<CallerId> callers =
                page.unsent.keySet().stream().limit(MOST_IN_A_BATCH).toList();
        callers.forEach(caller -> Collections.addAll(batch, caller, requireNonNull(page.unsent.remove(caller))));
        unsentByPolicy.merge(id.policyId, -callers.size(), Integer::sum);
        return batch;
    }

    private List<Object> keyOf(PageId id) {
        return List.of(keys.usage(id.policyId, id.day, id.number));
    }

    /** Twice, because a batch that was under way lacks what came after it. */
    private void sendAndWait() {
        for (int round = 0; round < 2; round++) {
            Futures.await(sendAll(), options.longestBacklog());
        }
    }

    @Override
    public void read(CompiledPolicy policy, LocalDate day, Consumer<Map<String, Long>> parts) {
        sendAndWait();
        for (int number = 0; number < PAGES; number++) {
            List<Object> key = keyOf(new PageId(policy.id, day, number));
            Map<String, Long> totals = new TreeMap<>();
            SideScripts.scan(
                    cursor -> scripts.run(FEATURE, script, key, cursor), Integer.MAX_VALUE, (field, permits) -> {
                        if (!field.startsWith(" ")) {
                            totals.put(field, Long.parseLong(permits));
                        }
                    });
            parts.accept(totals);
        }
    }

    void close() {
        sender.stop();
        sendAndWait();
        synchronized (this) {
            if (pages.values().stream().anyMatch(page -> page.batch != null || !page.unsent.isEmpty())) {
                LOG.log(
                        Level.WARNING,
                        "Weir is stopping while Redis does not answer, so this node's latest usage is not in the export.");
            }
        }
    }
}
