package dev.weir.admin.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.store.Board;
import dev.weir.internal.support.Json;
import dev.weir.internal.support.Text;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** What operators have changed: in this node's log, and the latest on the board. */
final class ChangeLog {
    private static final String TOPIC = "changes";
    private static final Duration KEPT = Duration.ofDays(30);
    private static final int MOST = 50;

    private final Outbox outbox;

    ChangeLog(Outbox outbox) {
        this.outbox = outbox;
    }

    /** Makes a change. A store that does not answer may still carry it out later, so that is recorded too. */
    void make(String operator, CompiledPolicy policy, String what, Runnable change) {
        try {
            change.run();
        } catch (RateLimiterUnavailableException e) {
            add(operator, policy, what, false);
            throw e;
        }
        add(operator, policy, what, true);
    }

    private void add(String operator, CompiledPolicy policy, String what, boolean confirmed) {
        LOG.log(
                Level.INFO,
                "Operator " + Text.quote(operator) + " " + what + " in policy " + policy.name()
                        + (confirmed ? "" : ". The store did not confirm it, so it may or may not have taken effect."));
        outbox.add(TOPIC, UUID.randomUUID().toString(), KEPT, List.of(operator, policy.name(), what, confirmed));
    }

    /** Newest first. It also removes what is too old to be shown. */
    List<Object> latest() {
        List<Map.Entry<String, Board.Entry>> all = outbox.board.read(TOPIC).entrySet().stream()
                .sorted(Comparator.comparingLong(change -> -change.getValue().untilMillis()))
                .toList();
        all.stream().skip(MOST).forEach(old -> outbox.add(TOPIC, old.getKey(), Board.Entry.ENDED));
        return all.stream().limit(MOST).map(change -> view(change.getValue())).toList();
    }

    private static Object view(Board.Entry change) {
        List<String> fields = Fields.split(change.text());
        return Json.object(
                "at", Instant.ofEpochMilli(change.untilMillis()).minus(KEPT),
                "by", fields.get(0),
                "policy", fields.get(1),
                "what", fields.get(2),
                "confirmed", Boolean.parseBoolean(fields.get(3)));
    }
}
