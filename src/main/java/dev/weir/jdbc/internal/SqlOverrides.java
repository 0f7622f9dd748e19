package dev.weir.jdbc.internal;

import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.store.Board;
import dev.weir.internal.store.Overrides;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The fleet's live overrides in a database. Each change for a single caller takes the next version, and is noted under
 * that number for a day, so a node reads only what it has not seen.
 */
final class SqlOverrides implements Overrides {
    private static final String VERSION = "version";
    private static final Duration CHANGES_LAST = Duration.ofDays(1);

    private final Database database;
    private final Topic ofPolicies;
    private final Topic ofCallers;
    private final Topic changes;

    SqlOverrides(Database database) {
        this.database = database;
        this.ofPolicies = Topic.of(database, "overrides");
        this.ofCallers = Topic.of(database, "overrides:callers");
        this.changes = Topic.of(database, "overrides:changes");
    }

    private static boolean put(Transaction transaction, Topic topic, String name, @Nullable LiveOverride override)
            throws SQLException {
        return override == null
                ? topic.put(transaction, name, 0, "")
                : topic.put(
                        transaction,
                        name,
                        override.untilMillis() == 0 ? Topic.FOREVER : override.untilMillis(),
                        override.format());
    }

    @Override
    public Map<String, LiveOverride> ofPolicies() {
        Map<String, LiveOverride> overrides = new HashMap<>();
        database.await(ofPolicies::texts)
                .forEach((policyId, text) ->
                        LiveOverride.parse(text).ifPresent(override -> overrides.put(policyId, override)));
        return overrides;
    }

    @Override
    public void write(String policyId, @Nullable LiveOverride override) {
        database.await(transaction -> put(transaction, ofPolicies, policyId, override));
    }

    private static long version(String text) {
        return text.isEmpty() ? 0 : Long.parseLong(text);
    }

    @Override
    public Update ofCallersSince(long version) {
        return database.await(transaction -> {
            long latest = version(changes.get(transaction, List.of(VERSION), 0)
                    .getOrDefault(VERSION, Board.Entry.ENDED)
                    .text());
            Map<PolicyCaller, Optional<LiveOverride>> found = new HashMap<>();
            List<String> changed = changedBetween(transaction, version, latest);
            if (!changed.isEmpty()) {
                Map<String, Board.Entry> entries = ofCallers.get(transaction, changed, transaction.nowMillis());
                changed.forEach(whose -> found.put(
                        PolicyCaller.parse(whose),
                        LiveOverride.parse(
                                entries.getOrDefault(whose, Board.Entry.ENDED).text())));
            } else if (latest != version) {
                ofCallers
                        .texts(transaction)
                        .forEach((whose, text) -> found.put(PolicyCaller.parse(whose), LiveOverride.parse(text)));
            }
            return new Update(latest, changed.isEmpty() && latest != version, found);
        });
    }

    /** Whose overrides changed. It is empty too if that is not known, or is too much. */
    private List<String> changedBetween(Transaction transaction, long version, long latest) throws SQLException {
        if (version == 0 || latest <= version || latest - version > Transaction.MOST_ROWS) {
            return List.of();
        }
        Map<String, Board.Entry> noted = changes.get(
                transaction,
                LongStream.rangeClosed(version + 1, latest)
                        .mapToObj(Long::toString)
                        .toList(),
                0);
        return noted.size() < latest - version
                ? List.of()
                : noted.values().stream().map(Board.Entry::text).toList();
    }

    @Override
    public boolean write(PolicyCaller whose, @Nullable LiveOverride override) {
        String name = whose.toString();
        return database.await(transaction -> {
            long next = version(changes.lock(transaction, VERSION)) + 1;
            long now = transaction.nowMillis();
            // There cannot be more overrides than there have been changes, and counting them is slow.
            if (override != null
                    && next > MOST_CALLERS
                    && ofCallers.get(transaction, List.of(name), now).isEmpty()
                    && ofCallers.size(transaction) >= MOST_CALLERS) {
                return false;
            }
            put(transaction, ofCallers, name, override);
            changes.put(transaction, Long.toString(next), now + CHANGES_LAST.toMillis(), name);
            return changes.put(transaction, VERSION, Topic.FOREVER, Long.toString(next));
        });
    }
}
