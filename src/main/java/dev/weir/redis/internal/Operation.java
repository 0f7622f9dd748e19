package dev.weir.redis.internal;

import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One all-or-nothing step for {@code decide.lua}, and the future of its results. */
final class Operation {
    /** With the codes of {@code decide.lua}. */
    enum Kind {
        SPEND(1),
        LOOK(2),
        SETTLE(3),
        BAN(4),
        RESET(5),
        ADD_UNSENT(6),
        RELEASE(7),
        RENEW(8);

        final int code;

        Kind(int code) {
            this.code = code;
        }
    }

    static final int SHADOW = 1;
    static final int SLOTS = 2;
    static final int CLOSE = 4;
    static final int NOTICES = 8;
    static final int NEEDS_ONE = 16;

    /**
     * What the operation does to one caller under one policy.
     *
     * @param stem what its keys begin with
     * @param figures what its kind needs beyond the request, such as receipts
     */
    record Part(PermitRequest asked, String stem, int flags, long banMicros, List<Long> figures) {
        boolean has(int flag) {
            return (flags & flag) != 0;
        }
    }

    final Kind kind;
    final List<Part> parts;
    /** Of the slots that it takes or releases. */
    final long holder;

    final CompletableFuture<PolicyResult[]> results = new CompletableFuture<>();

    /** When it was queued, and when it first met a hash slot on the move; by {@link Calls#now}. */
    long queuedMicros;

    long movingSinceMicros = Long.MAX_VALUE;

    Operation(Kind kind, List<Part> parts, long holder) {
        this.holder = holder;
        this.kind = kind;
        this.parts = parts;
    }

    /** Whether the script needs {@link #holder}. */
    boolean hasHolder() {
        return kind == Kind.RELEASE || (kind == Kind.SPEND && holder != 0);
    }

    /** Names the hash slot of all its keys. */
    String stem() {
        return parts.get(0).stem;
    }

    /**
     * Equal for operations that can travel as one; null if this one cannot. A shadow may fit less often than its call.
     */
    @Nullable
    List<PermitRequest> mergeKey() {
        List<PermitRequest> key = new ArrayList<>(parts.size());
        for (Part part : parts) {
            if (kind != Kind.SPEND || part.asked.policy.shadow) {
                return null;
            }
            key.add(part.asked);
        }
        return key;
    }
}
