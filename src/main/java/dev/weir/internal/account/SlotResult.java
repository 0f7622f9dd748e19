package dev.weir.internal.account;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A caller's slots after a decision.
 *
 * @param used with the call's own, if it took one
 * @param violated whether there was none for the call
 * @param held the call's slot; null if it took none
 */
public record SlotResult(
        int used, boolean violated, @Nullable Slot held) {
    /** Nobody can tell when another call will end, so this is only a fair time to try again. */
    static final long RETRY_MICROS = 1_000_000;

    /** For a call that has not taken a slot. */
    public static SlotResult found(PermitRequest asked, int used) {
        return new SlotResult(used, used >= asked.slots, null);
    }

    /**
     * Decides requests by their slots and their rates together. It counts the slot of an admitted request as in use,
     * and leaves it to the caller to take.
     *
     * @param rates is given some of the requests, and whether to spend
     */
    public static PolicyResult[] decide(
            PermitRequest[] permitRequests,
            boolean spend,
            ToIntFunction<PermitRequest> inUse,
            BiFunction<PermitRequest[], Boolean, PolicyResult[]> rates) {
        Map<PermitRequest, SlotResult> found = new HashMap<>();
        Stream.of(permitRequests)
                .filter(PermitRequest::takesSlot)
                .forEach(asked -> found.put(asked, found(asked, inUse.applyAsInt(asked))));
        Predicate<PermitRequest> lacksSlot = asked ->
                found.containsKey(asked) && requireNonNull(found.get(asked)).violated();
        boolean hasRoom = Stream.of(permitRequests).filter(lacksSlot).allMatch(asked -> asked.policy.shadow);
        Map<PermitRequest, PolicyResult> results = new HashMap<>();
        Stream.of(permitRequests).collect(Collectors.partitioningBy(lacksSlot)).forEach((lacking, some) -> {
            for (PolicyResult result : rates.apply(some.toArray(PermitRequest[]::new), spend && hasRoom && !lacking)) {
                SlotResult slots = found.get(result.permitRequest);
                int own = result.isCharged() ? 1 : 0;
                results.put(
                        result.permitRequest,
                        slots == null
                                ? result
                                : result.withSlots(new SlotResult(slots.used + own, slots.violated, null)));
            }
        });
        return Stream.of(permitRequests).map(results::get).toArray(PolicyResult[]::new);
    }
}
