package dev.weir.internal.store;

import dev.weir.internal.usage.UsageBook;

/** What a store keeps for the fleet beside the accounts. No decision waits for any of it. */
public record Shared(Overrides overrides, UsageBook usage, Board board) {}
