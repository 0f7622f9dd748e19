package dev.weir.internal.store;

import dev.weir.internal.account.Account;
import dev.weir.internal.account.PermitRequest;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;

/** A store in this node's memory, whose accounts can stand in for those of a remote one. */
public interface LocalAccounts extends Backend {
    /** What is done to some accounts while they are locked. */
    interface Step<T> {
        T run(Account[] accounts, long now);
    }

    /** Runs a step on the requests' accounts. Those that are new are kept only with {@code add}. */
    <T> T withAccounts(PermitRequest[] permitRequests, boolean add, Step<T> step);

    /** Changes a caller's account, if it has one. */
    void withAccount(PermitRequest permitRequest, ObjLongConsumer<Account> change);

    /** Adds a caller if there is room, without holding this thread up for the eviction of a large table. */
    void addWithoutWaiting(PermitRequest permitRequest);

    Stream<Account> accounts();
}
