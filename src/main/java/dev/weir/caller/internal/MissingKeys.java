package dev.weir.caller.internal;

import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.Warnings;
import java.util.concurrent.atomic.AtomicInteger;

/** Warns when a policy counts calls without their key, and that is more than a visitor who has not signed in. */
final class MissingKeys {
    private static final int CALLS_BEFORE_WARNING = 100;

    private final CompiledPolicy policy;
    private final Warnings warnings;
    private final String subject;

    private final AtomicInteger misses = new AtomicInteger();
    private volatile boolean everFound;

    MissingKeys(CompiledPolicy policy, Warnings warnings) {
        this.policy = policy;
        this.warnings = warnings;
        this.subject = "policy " + Text.quote(policy.name()) + " counts by " + policy.definition.key();
    }

    void found() {
        if (!everFound) {
            everFound = true;
            warnings.withdraw(policy.id + " never found");
        }
    }

    void missed() {
        if (!everFound && misses.incrementAndGet() == CALLS_BEFORE_WARNING) {
            warnings.add(
                    policy.id + " never found",
                    () -> subject + ", which none of its first " + CALLS_BEFORE_WARNING
                            + " calls had. Check the name, and that the value is set before the policy applies. If such"
                            + " calls are usual, end the key with |ip.");
        }
    }

    /** The one caller of all calls that have no address either. */
    String noAddress() {
        warnings.add(
                policy.id + " unknown",
                () -> subject + ", and met a call with neither that nor an address, such as one"
                        + " on a thread that serves no request. All such calls share one budget. For a pool of your own, use"
                        + " Caller.propagate. Otherwise take the key from an argument, as with key=arg:0, or set key=global.");
        return "unknown";
    }

    /**
     * {@code skip} and {@code deny} are meant for a request without the key, and here the request itself is missing.
     */
    void outsideRequest() {
        warnings.add(
                policy.id + " unknown",
                () -> subject + ", and could not apply to a call on a thread that serves no request."
                        + " If it works for one, use Caller.propagate, or take the key from an argument.");
    }
}
