package dev.weir.memory;

import dev.weir.Store;
import dev.weir.StoreContract;
import dev.weir.TestClock;

class InMemoryContractTest extends StoreContract {
    @Override
    protected Store emptyStore() {
        clock = new TestClock();
        return InMemoryStore.create(clock);
    }

    @Override
    protected int modelRuns() {
        return 600;
    }
}
