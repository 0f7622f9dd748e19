package dev.weir.stacks.app;

import dev.weir.caller.Caller;
import dev.weir.caller.KeyResolver;
import dev.weir.testing.Local;
import java.time.Duration;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Blocks, as a lookup in a database would. */
@Component
class Tenants implements KeyResolver {
    @Override
    public String name() {
        return "tenant";
    }

    @Override
    public Optional<String> resolve(Caller caller) {
        caller.header("X-Lookup-Millis").ifPresent(millis -> Local.sleep(Duration.ofMillis(Long.parseLong(millis))));
        return caller.header("X-Caller");
    }
}
