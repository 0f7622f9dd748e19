package dev.weir.bench;

import static java.util.Objects.requireNonNull;

import dev.weir.internal.support.ThrottledLog;
import dev.weir.testing.Local;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs the parts that the arguments name, or all of them, and prints Markdown tables. */
public final class Bench {
    private Bench() {}

    public static void main(String[] arguments) {
        // Lettuce makes its flight recorder's events by whichever constructor it finds first, which can be the wrong
        // one.
        System.setProperty("io.lettuce.core.jfr", "false");
        Map<String, Runnable> parts = new LinkedHashMap<>();
        parts.put("redis", RedisBench::onLoopback);
        parts.put("network", RedisBench::acrossANetwork);
        parts.put("fleet", FleetBench::run);
        parts.put("release-redis", ReleaseBench::onRedis);
        parts.put("release-memory", ReleaseBench::inMemory);
        parts.put("sql", SqlBench::compare);
        parts.put("sql-rows", SqlBench::withManyRows);
        parts.put("slots", SlotBench::compare);
        parts.put("customers", ScaleBench::ownRates);
        parts.put("memory", MemoryBench::compare);
        parts.put("scale", ScaleBench::run);
        parts.put("http", HttpBench::run);
        parts.put("gateway", GatewayBench::run);
        parts.put("overload-healthy", OverloadBench::healthy);
        parts.put("overload-floods", OverloadBench::floods);
        parts.put("overload-long", OverloadBench::longFlood);
        parts.put("overload-crowd", OverloadBench::crowd);
        parts.put("overload-slower", OverloadBench::slowerDependency);
        parts.put("overload-cost", OverloadBench::cost);
        parts.put("replay", ReplayBench::run);
        List<String> chosen = arguments.length == 0 ? List.copyOf(parts.keySet()) : List.of(arguments);
        if (chosen.equals(List.of("quick"))) {
            System.setProperty("rounds", "3");
            chosen = List.of("redis", "network");
        }
        if (!parts.keySet().containsAll(chosen)) {
            System.err.println("usage: bin/bench quick, or any of " + parts.keySet());
            System.exit(2);
        }
        System.out.println(
                "Java " + Runtime.version() + ", " + Runtime.getRuntime().availableProcessors() + " cores, "
                        + Local.run("redis-server", "--version").strip());
        try {
            chosen.forEach(part -> requireNonNull(parts.get(part)).run());
        } catch (RuntimeException | AssertionError e) {
            ThrottledLog.LOG.log(Level.ERROR, "The benchmark failed", e);
            System.exit(1);
        }
        // Some peers leave threads running.
        System.exit(0);
    }
}
