package dev.weir.redis.internal;

import dev.weir.internal.account.Change;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.Settlement;
import dev.weir.internal.account.UnsentUsage;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.policy.Notices;
import dev.weir.internal.store.Slots;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One all-or-nothing step for {@code decide.lua}, and the future of its results. */
final class Operation {
    private static final byte[] NO_FIGURES = {};
    private static final CompiledRate[] NO_RATES = {};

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

        boolean isChange() {
            return this != SPEND && this != LOOK;
        }
    }

    final Kind kind;
    final PermitRequest[] requests;

    /** What the keys of each request begin with. */
    final String[] stems;

    /** What its kind needs beyond the requests, such as receipts. */
    final byte[] figures;

    final CompletableFuture<PolicyResult[]> results = new CompletableFuture<>();

    /** When it was queued, and when it first met a hash slot on the move; by {@link Calls#now}. */
    long queuedMicros;

    long movingSinceMicros = Long.MAX_VALUE;

    private Operation(RedisKeys keys, Kind kind, byte[] figures, PermitRequest... requests) {
        this.kind = kind;
        this.requests = requests;
        this.figures = figures;
        this.stems = new String[requests.length];
        Arrays.setAll(stems, i -> keys.stem(requests[i]));
    }

    static Operation deciding(RedisKeys keys, PermitRequest[] turn, boolean spend, long holder) {
        byte[] figures = spend && Slots.areAskedBy(turn) ? bytesOf(holder) : NO_FIGURES;
        return new Operation(keys, spend ? Kind.SPEND : Kind.LOOK, figures, turn);
    }

    /** {@code changes.lua} describes the figures. */
    static Operation of(RedisKeys keys, Change change) {
        PermitRequest asked = change.caller();
        LongStream.Builder figures = LongStream.builder();
        if (change instanceof Change.Settle settle) {
            Settlement settlement = settle.settlement();
            figures.add(settlement.givenBack()).add(settlement.overrun()).add(settlement.closes() ? asked.cost : 0);
            Stream.concat(
                            Stream.of(settle.charge().rateResults)
                                    .map(rate -> settlement.receiptFor(settle.charge(), rate)),
                            Stream.of(settle.charge().openReceipt))
                    .forEach(receipt -> figures.add(receipt.generation())
                            .add(receipt.mark())
                            .add(receipt.drained()));
            return new Operation(keys, Kind.SETTLE, bytesOf(figures), asked.withoutSlot());
        }
        if (change instanceof UnsentUsage unsent) {
            figures.add(unsent.banMicros());
            for (List<UnsentUsage.Charge> charges : unsent.charges().values()) {
                figures.add(charges.size());
                charges.forEach(charge -> figures.add(charge.permits()).add(charge.lifetimeMicros()));
            }
            PermitRequest charged =
                    asked.withCost(0).withRates(unsent.charges().keySet().toArray(NO_RATES));
            return new Operation(keys, Kind.ADD_UNSENT, bytesOf(figures), charged.withoutSlot());
        }
        if (change instanceof Change.Renew renew) {
            figures.add(renew.leases().size());
            renew.leases().forEach((holder, micros) -> figures.add(holder).add(micros));
            return new Operation(keys, Kind.RENEW, bytesOf(figures), asked.withRates(NO_RATES));
        }
        if (change instanceof Change.Release release) {
            return new Operation(keys, Kind.RELEASE, bytesOf(release.holder()), asked.withRates(NO_RATES));
        }
        return change instanceof Change.Ban ban
                ? new Operation(keys, Kind.BAN, bytesOf(figures.add(ban.micros())), asked)
                : new Operation(keys, Kind.RESET, NO_FIGURES, asked);
    }

    private static byte[] bytesOf(long holder) {
        return Arrays.copyOf(
                ByteBuffer.allocate(Long.BYTES).putLong(holder << 8).array(), 7);
    }

    private static byte[] bytesOf(LongStream.Builder figures) {
        double[] numbers = figures.build().asDoubleStream().toArray();
        ByteBuffer bytes = ByteBuffer.allocate(Double.BYTES * numbers.length);
        bytes.asDoubleBuffer().put(numbers);
        return bytes.array();
    }

    /** Names the hash slot of all its keys. */
    String stem() {
        return stems[0];
    }

    /** Whether the script looks for a notice that is due under one of its rates. */
    boolean notices(PermitRequest asked, CompiledRate rate) {
        return asked.policy.notices.areWanted && Notices.areFor(rate) && kind != Kind.LOOK && kind != Kind.BAN;
    }

    /**
     * Equal for operations that can travel as one; null if this one cannot. A shadow may fit less often than its call.
     */
    @Nullable
    List<PermitRequest> mergeKey() {
        for (PermitRequest asked : requests) {
            if (kind != Kind.SPEND || asked.policy.shadow) {
                return null;
            }
        }
        return Arrays.asList(requests);
    }
}
