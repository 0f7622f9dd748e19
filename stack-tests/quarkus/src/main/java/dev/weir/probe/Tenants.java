package dev.weir.probe;

import dev.weir.caller.Caller;
import dev.weir.caller.KeyResolver;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** Blocks, as a lookup in a database would. */
@ApplicationScoped
public class Tenants implements KeyResolver {
    @Override
    public String name() {
        return "tenant";
    }

    @Override
    public Optional<String> resolve(Caller caller) {
        caller.header("X-Lookup-Millis").ifPresent(millis -> LockSupport.parkNanos(Long.parseLong(millis) * 1_000_000));
        return caller.header("X-Caller");
    }
}
