package dev.weir.internal.account;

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
}
