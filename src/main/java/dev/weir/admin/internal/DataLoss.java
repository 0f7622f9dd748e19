package dev.weir.admin.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.internal.store.Board;
import dev.weir.runtime.internal.Weir;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * Notices that the store has lost its data, as a Redis does that restarts empty. The node leaves a mark there, and
 * looks for it.
 */
final class DataLoss {
    static final Duration LOOK_EVERY = Duration.ofSeconds(5);

    private static final String TOPIC = "nodes-marks";
    private static final String WARNING = "data loss";
    private static final Duration MARK_LASTS = Duration.ofDays(1);

    private final Weir weir;
    private final Outbox outbox;
    private final String node;
    private final Runnable afterLoss;

    /** When the mark that was last seen would end by itself. */
    private long markEndsMillis;

    DataLoss(Weir weir, Outbox outbox, String node, Runnable afterLoss) {
        this.weir = weir;
        this.outbox = outbox;
        this.node = node;
        this.afterLoss = afterLoss;
    }

    void look() {
        Board.Entry mark;
        try {
            mark = outbox.board.read(TOPIC).get(node);
        } catch (RateLimiterUnavailableException e) {
            LOG.log(Level.DEBUG, "The node's mark will be looked for at the next try", e);
            return;
        }
        long now = outbox.board.nowMillis();
        if (mark == null && now < markEndsMillis) {
            report(Instant.ofEpochMilli(now).truncatedTo(ChronoUnit.MINUTES));
        }
        markEndsMillis = mark == null ? 0 : mark.untilMillis();
        if (markEndsMillis - now < MARK_LASTS.toMillis() / 2) {
            outbox.add(TOPIC, node, MARK_LASTS, List.of());
        }
    }

    private void report(Instant noticed) {
        String topic = WARNING + noticed;
        weir.engine
                .warnings()
                .add(
                        topic,
                        () -> "the store lost its data at about " + noticed
                                + ". Overrides and bans from before then are gone, and so is what callers had used. Set those again that should still hold.");
        weir.after(MARK_LASTS, () -> weir.engine.warnings().withdraw(topic));
        afterLoss.run();
    }

    void leave() {
        if (markEndsMillis > 0) {
            outbox.add(TOPIC, node, Board.Entry.ENDED);
        }
    }
}
