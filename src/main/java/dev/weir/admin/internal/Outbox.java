package dev.weir.admin.internal;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.internal.store.Board;
import dev.weir.internal.support.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** What this node has yet to post on the board. It keeps that through an outage, the latest of each entry only. */
final class Outbox {
    private static final int MOST_TOPICS = 100_000;

    /** These bound what a limited call can find ahead of it in Redis's queue. */
    private static final int MOST_POSTS_AT_ONCE = 200;

    private static final int MOST_IN_A_POST = 500;

    final Board board;

    private final Map<String, Map<String, Board.Entry>> unsent = new LinkedHashMap<>();
    private CompletableFuture<?> sending = completedFuture(true);

    Outbox(Board board) {
        this.board = board;
    }

    void add(String topic, String name, Duration lifetime, List<?> fields) {
        add(topic, name, new Board.Entry(board.nowMillis() + lifetime.toMillis(), Fields.join(fields)));
    }

    synchronized void add(String topic, String name, Board.Entry entry) {
        if (unsent.size() < MOST_TOPICS || unsent.containsKey(topic)) {
            Map<String, Board.Entry> entries = unsent.computeIfAbsent(topic, unused -> new HashMap<>());
            if (entries.size() < Board.MOST_IN_A_TOPIC) {
                entries.put(name, entry);
            }
        }
    }

    /** Whether so much waits that what can be told later should be. */
    synchronized boolean isBusy() {
        return unsent.size() >= 10 * MOST_POSTS_AT_ONCE;
    }

    /** Sends a round at a time, until nothing is left or a post has failed. */
    synchronized CompletableFuture<?> send() {
        if (sending.isDone()) {
            sending = sendRound();
        }
        return sending;
    }

    /** Twice, because a round that was under way lacks what came after it. */
    void sendAndWait() {
        for (int round = 0; round < 2; round++) {
            Futures.await(send(), Duration.ofSeconds(1));
        }
    }

    private synchronized CompletableFuture<Boolean> sendRound() {
        List<CompletableFuture<?>> posts = new ArrayList<>();
        unsent.keySet().stream().limit(MOST_POSTS_AT_ONCE).toList().forEach(topic -> posts.add(post(topic)));
        boolean hasMore = !unsent.isEmpty();
        return Futures.all(posts)
                .handle((done, failure) -> failure == null && hasMore)
                .thenCompose(goesOn -> goesOn ? sendRound() : completedFuture(true));
    }

    private CompletableFuture<?> post(String topic) {
        Map<String, Board.Entry> waiting = requireNonNull(unsent.get(topic));
        Map<String, Board.Entry> taken = waiting.entrySet().stream()
                .limit(MOST_IN_A_POST)
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        taken.keySet().forEach(waiting::remove);
        unsent.remove(topic, Map.of());
        return board.post(topic, taken).whenComplete((done, failure) -> {
            if (failure != null) {
                putBack(topic, taken);
            }
        });
    }

    private synchronized void putBack(String topic, Map<String, Board.Entry> entries) {
        long now = board.nowMillis();
        entries.forEach((name, entry) -> {
            boolean matters = entry.untilMillis() > now || entry.equals(Board.Entry.ENDED);
            if (matters && !unsent.getOrDefault(topic, Map.of()).containsKey(name)) {
                add(topic, name, entry);
            }
        });
    }
}
