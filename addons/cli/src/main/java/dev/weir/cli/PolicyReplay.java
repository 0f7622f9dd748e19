package dev.weir.cli;

import dev.weir.cli.log.LoggedRequest;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.PolicyDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the replay found for one policy. */
final class PolicyReplay {
    /** The shares of callers that a report gives the peak of, by their names. */
    static final List<Map.Entry<String, Double>> PERCENTILES = List.of(
            Map.entry("50%", 0.5),
            Map.entry("90%", 0.9),
            Map.entry("99%", 0.99),
            Map.entry("99.9%", 0.999),
            Map.entry("all", 1.0));

    private static final int HARDEST_HIT_SHOWN = 10;

    /** {@code firstRefused} names a line, since an API key is known here only by its digest. */
    record Hit(String caller, int refused, int requests, String firstRefused) {}

    final PolicyDefinition definition;

    /** Why it was not replayed; null if it was. */
    final @Nullable String obstacle;

    final List<String> caveats = new ArrayList<>();
    final List<Peaks> peaks;
    final History history = new History();
    long admitted;
    long refused;

    /** Requests whose key may have been in a form. */
    long skipped;

    private final Callers callers;
    private final Counts requestsByCaller = new Counts();
    private final Counts refusalsByCaller = new Counts();
    private final Counts firstRefusedLine = new Counts();
    private final Counts firstRefusedFile = new Counts();
    private final List<String> files = new ArrayList<>();

    PolicyReplay(CompiledPolicy policy, @Nullable String obstacle, Callers callers) {
        this.definition = policy.definition;
        this.obstacle = obstacle;
        this.callers = callers;
        this.peaks = Stream.of(policy.allowanceOf(null).rates())
                .map(rate -> new Peaks(rate, policy.cost))
                .toList();
    }

    /** A call that another policy refused is neither admitted nor refused by this one. */
    void add(PolicyResult result, boolean callWasAdmitted, long micros, LoggedRequest line) {
        PermitRequest asked = result.permitRequest;
        int caller = callers.numberOf(asked.caller);
        requestsByCaller.add(caller, 1);
        if (result.refuses()) {
            refuse(caller, micros, line);
        } else if (callWasAdmitted) {
            count(micros, false);
        }
        if (!definition.refundOn().contains(line.status()) && asked.plan().isEmpty()) {
            peaks.forEach(ofRate -> ofRate.add(caller, micros));
        }
    }

    void addBlocked(CallerId blocked, long micros, LoggedRequest line) {
        int caller = callers.numberOf(blocked);
        requestsByCaller.add(caller, 1);
        refuse(caller, micros, line);
    }

    private void refuse(int caller, long micros, LoggedRequest line) {
        if (refusalsByCaller.add(caller, 1) == 1) {
            if (!files.contains(line.file())) {
                files.add(line.file());
            }
            firstRefusedFile.set(caller, files.indexOf(line.file()));
            firstRefusedLine.set(caller, (int) Math.min(line.line(), Integer.MAX_VALUE));
        }
        count(micros, true);
    }

    /** How many callers were refused beside those {@link #hardestHit}, in words; empty if none was. */
    Optional<String> othersHit() {
        long others = callersRefused() - HARDEST_HIT_SHOWN;
        return others > 0 ? Optional.of("and " + Terminal.count(others) + " more") : Optional.empty();
    }

    private void count(long micros, boolean wasRefused) {
        history.add(micros, wasRefused);
        refused += wasRefused ? 1 : 0;
        admitted += wasRefused ? 0 : 1;
    }

    long callers() {
        return requestsByCaller.callers().count();
    }

    long callersRefused() {
        return refusalsByCaller.callers().count();
    }

    List<Hit> hardestHit() {
        return refusalsByCaller.top(HARDEST_HIT_SHOWN).stream()
                .map(caller -> new Hit(
                        callers.idOf(caller),
                        refusalsByCaller.get(caller),
                        requestsByCaller.get(caller),
                        "line " + firstRefusedLine.get(caller) + " of " + files.get(firstRefusedFile.get(caller))))
                .toList();
    }

    String heading() {
        return definition.name() + ": " + Routing.limitOf(definition) + " by " + definition.key();
    }

    String summary() {
        long requests = admitted + refused;
        return requests == 0
                ? "No request was counted. If one should have been, check its paths and --context-path."
                : "Refuses " + Terminal.count(refused) + " of " + Terminal.several(requests, "request") + " ("
                        + Terminal.share(refused, requests)
                        + "), and " + Terminal.count(callersRefused()) + " of " + Terminal.several(callers(), "caller")
                        + " ("
                        + Terminal.share(callersRefused(), callers()) + ").";
    }
}
