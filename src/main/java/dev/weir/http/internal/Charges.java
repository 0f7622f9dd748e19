package dev.weir.http.internal;

import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one request has been charged. Its tasks on other threads add to it, so it is thread-safe. */
public final class Charges {
    private final List<PolicyResult> prepaid = new ArrayList<>();
    private final List<CallResult> unsettled = new ArrayList<>();
    private boolean ended;

    synchronized void addPrepaid(CallResult result) {
        Collections.addAll(prepaid, result.policyResults);
    }

    synchronized boolean hasPrepaid(String policyId) {
        return prepaid.stream().anyMatch(paid -> paid.permitRequest.policy.id.equals(policyId));
    }

    synchronized @Nullable PolicyResult takePrepaid(PermitRequest permitRequest) {
        for (int i = 0; i < prepaid.size(); i++) {
            PermitRequest paid = prepaid.get(i).permitRequest;
            if (paid.policy.id.equals(permitRequest.policy.id) && paid.caller.equals(permitRequest.caller)) {
                return prepaid.remove(i);
            }
        }
        return null;
    }

    /** False if the request has ended, so that nothing would settle the call. */
    synchronized boolean addUnsettled(CallResult result) {
        return !ended && unsettled.add(result);
    }

    public synchronized int unsettledCount() {
        return unsettled.size();
    }

    synchronized List<CallResult> unsettled() {
        return List.copyOf(unsettled);
    }

    /** Takes out the calls that were added after the first few. */
    synchronized List<CallResult> takeUnsettled(int after) {
        if (unsettled.size() <= after) {
            return List.of();
        }
        List<CallResult> later = unsettled.subList(after, unsettled.size());
        List<CallResult> taken = List.copyOf(later);
        later.clear();
        return taken;
    }

    /** An error page can take up a request that had ended. */
    public synchronized void setEnded(boolean ended) {
        this.ended = ended;
    }

    public synchronized boolean hasEnded() {
        return ended;
    }
}
