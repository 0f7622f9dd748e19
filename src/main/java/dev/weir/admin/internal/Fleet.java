package dev.weir.admin.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.engine.Observer;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.runtime.internal.Weir;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Stream;

/** Gathers what this node sees for the operator's page, and shares it with the other nodes in the background. */
final class Fleet implements Observer {
    /** After a policy's id, it keeps whom it would have refused apart from whom it has. */
    static final String IN_SHADOW = "~";

    private static final Duration BANS_SWEPT_EVERY = Duration.ofMinutes(10);
    private static final Duration NODE_REPORTS_EVERY = Duration.ofSeconds(2);

    final Outbox outbox;
    final Nodes nodes;
    final Bans bans;
    final ChangeLog changes;
    final LastPlans lastPlans;

    /** This node's own, lately. */
    final Traffic traffic = new Traffic();

    private final Engine engine;
    private final DataLoss dataLoss;
    private final Map<Timeline.Range, Timeline> timelines = new EnumMap<>(Timeline.Range.class);
    private final TopRefused refusedSinceSample = new TopRefused();

    Fleet(Weir weir) {
        this.engine = weir.engine;
        this.outbox = new Outbox(engine.backend().shared().board());
        this.nodes = new Nodes(engine, outbox);
        this.bans = new Bans(engine, outbox);
        this.changes = new ChangeLog(outbox);
        Outbox toOthers = engine.backend().health().kind.equals("memory") ? null : outbox;
        this.lastPlans = new LastPlans(weir.settings.fixed().store().memory().callersOfList(), toOthers);
        Stream.of(Timeline.Range.values())
                .forEach(range -> timelines.put(range, new Timeline(range, nodes.id, toOthers)));

        engine.observe(this);
        weir.every(Traffic.STEP, this::sample);
        weir.every(NODE_REPORTS_EVERY, nodes::report);

        weir.every(BANS_SWEPT_EVERY, bans::sweep);
        this.dataLoss =
                new DataLoss(weir, outbox, nodes.id, () -> timelines.values().forEach(Timeline::postAgain));
        if (toOthers != null) {
            weir.every(DataLoss.LOOK_EVERY, dataLoss::look);
        }
    }

    @Override
    public void decided(PolicyResult result) {
        PermitRequest asked = result.permitRequest;
        lastPlans.note(result);
        if (result.refuses()) {
            refusedSinceSample.add(PolicyCaller.of(asked), 1);
        } else if (asked.policy.shadow && result.retryMicros() > 0) {
            refusedSinceSample.add(new PolicyCaller(asked.policy.id + IN_SHADOW, asked.caller), 1);
        }
    }

    @Override
    public void banned(CompiledPolicy policy, CallerId caller, long micros) {
        bans.note(new PolicyCaller(policy.id, caller), micros, "");
    }

    @SuppressWarnings("FutureReturnValueIgnored") // What fails stays in the outbox.
    private synchronized void sample() {
        Tally latest = traffic.sample(engine.policies());
        for (TopRefused.Row row : refusedSinceSample.drain()) {
            latest.refused.add(row.who(), row.refusals());
        }
        if (!latest.isEmpty()) {
            timelines.values().forEach(timeline -> timeline.add(latest, outbox.board.nowMillis()));
        }
        lastPlans.makeRoom();
        outbox.send();
    }

    Timeline timeline(Timeline.Range range) {
        return requireNonNull(timelines.get(range));
    }

    void leave() {
        sample();
        nodes.leave();
        dataLoss.leave();
        outbox.sendAndWait();
    }
}
