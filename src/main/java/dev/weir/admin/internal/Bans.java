package dev.weir.admin.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;
import static java.util.Objects.requireNonNull;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.store.Board;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Json;
import dev.weir.internal.support.Text;
import java.lang.System.Logger.Level;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The list of bans. Finding their keys in Redis would mean walking through all of it, so nodes post each ban that they
 * start. The list can be behind, and what is shown of it is checked against the ban itself.
 */
final class Bans {
    private static final String TOPIC = "bans";
    private static final int PAGE = 20;

    /** The store keeps them in no order, so sorting means reading them all. */
    private static final int MOST_SORTED = 1000;

    private static final Comparator<Ban> NEWEST_FIRST = Comparator.comparingLong(Ban::sinceMillis)
            .reversed()
            .thenComparing(ban -> ban.who.caller().value());

    /** {@code by} is "" unless an operator made it. */
    private record Ban(PolicyCaller who, long sinceMillis, String by) {}

    private final Engine engine;
    private final Outbox outbox;

    Bans(Engine engine, Outbox outbox) {
        this.engine = engine;
        this.outbox = outbox;
    }

    /** With zero, takes the caller off the list. */
    void note(PolicyCaller who, long micros, String by) {
        if (micros == 0) {
            outbox.add(TOPIC, who.toString(), Board.Entry.ENDED);
        } else {
            outbox.add(TOPIC, who.toString(), Durations.ofMicros(micros), List.of(outbox.board.nowMillis(), by));
        }
    }

    /** Reading drops the entries that have ended, which would otherwise fill the topic. */
    void sweep() {
        try {
            outbox.board.read(TOPIC);
        } catch (RateLimiterUnavailableException e) {
            LOG.log(Level.DEBUG, "The list of bans will be swept at the next try", e);
        }
    }

    /** {@code search} is a part of the caller or of the policy's name. */
    Object list(String search, int offset) {
        Map<String, CompiledPolicy> policies =
                engine.policies().stream().collect(Collectors.toMap(policy -> policy.id, policy -> policy));
        String wanted = Text.lower(search.strip());
        int stored = outbox.board.size(TOPIC);
        boolean readsAll = !wanted.isEmpty() || stored <= MOST_SORTED;
        Stream<Ban> listed = outbox
                .board
                .read(TOPIC, readsAll ? Integer.MAX_VALUE : Math.min(offset, stored) + 2 * PAGE)
                .entrySet()
                .stream()
                .map(entry -> read(entry.getKey(), Fields.split(entry.getValue().text())))
                .filter(ban -> policies.containsKey(ban.who.policyId()))
                .filter(ban ->
                        wanted.isEmpty() || isNamedBy(search, requireNonNull(policies.get(ban.who.policyId())), ban));
        List<Ban> found = (readsAll ? listed.sorted(NEWEST_FIRST) : listed).toList();
        List<Ban> page = found.stream().skip(offset).limit(PAGE).toList();
        List<Object> inForce = page.stream()
                .flatMap(ban -> viewIfInForce(requireNonNull(policies.get(ban.who.policyId())), ban).stream())
                .toList();
        return Json.object(
                "total",
                (readsAll ? found.size() : stored) - page.size() + inForce.size(),
                "pageSize",
                PAGE,
                "newestFirst",
                readsAll,
                "bans",
                inForce);
    }

    private static Ban read(String name, List<String> fields) {
        return new Ban(PolicyCaller.parse(name), Long.parseLong(fields.get(0)), fields.get(1));
    }

    /** An API key is kept as a digest, which only the whole key can find. */
    private static boolean isNamedBy(String search, CompiledPolicy policy, Ban ban) {
        KeyExpression key = policy.definition.key();
        return Text.lower(policy.name() + " " + ban.who.caller().display()).contains(Text.lower(search.strip()))
                || (ban.who.caller().kind().isEmpty()
                        && key.terms()
                                .anyMatch(term ->
                                        key.identify(term, search.strip()).equals(ban.who.caller())));
    }

    private Optional<Object> viewIfInForce(CompiledPolicy policy, Ban ban) {
        CallResult look = engine.peek(PermitRequest.of(policy, ban.who.caller(), null, 0));
        if (look.degraded()) {
            throw new RateLimiterUnavailableException("This node knows only some of the bans.", null);
        }
        long left = look.policyResults[0].banMicros;
        if (left == 0) {
            note(ban.who, 0, "");
            return Optional.empty();
        }
        Map<String, @Nullable Object> view = AdminViews.who(policy, ban.who.caller());
        view.putAll(Json.object(
                "mode",
                Text.word(policy.definition.mode()),
                "since",
                Instant.ofEpochMilli(ban.sinceMillis),
                "bannedForSeconds",
                AdminViews.seconds(left),
                "paused",
                ban.by.isEmpty() && policy.canBePaused() && policy.banMicros == 0,
                "by",
                ban.by.isEmpty() ? null : ban.by));
        return Optional.of(view);
    }
}
