package dev.weir.bench;

import dev.weir.testing.RedisProcess;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** What this JVM and some Redis servers have used of the processors, with their time in the kernel. */
record ProcessorTime(double jvmMicros, double redisMicros) {
    private static final Pattern USED = Pattern.compile("used_cpu_(?:sys|user):([\\d.]+)");

    static ProcessorTime now(List<RedisProcess> servers) {
        double redisSeconds = servers.stream()
                .flatMap(server -> USED.matcher(server.call("INFO", "cpu")).results())
                .mapToDouble(used -> Double.parseDouble(used.group(1)))
                .sum();
        return new ProcessorTime(microsOf(ProcessHandle.current().pid()), redisSeconds * 1e6);
    }

    static double microsOf(long pid) {
        return (double) ProcessHandle.of(pid)
                        .flatMap(process -> process.info().totalCpuDuration())
                        .orElseThrow()
                        .toNanos()
                / 1000;
    }

    /** Runs a round against a server, and adds what each request cost that server and Redis. */
    static Table.Round during(long serverPid, RedisProcess redis, Supplier<Table.Round> measure) {
        double jvm = microsOf(serverPid);
        double ofRedis = now(List.of(redis)).redisMicros;
        return measure.get().withTime(microsOf(serverPid) - jvm, now(List.of(redis)).redisMicros - ofRedis);
    }

    /** Runs a round, and adds what each of its decisions cost. */
    static Table.Round of(List<RedisProcess> servers, Supplier<Table.Round> measure) {
        ProcessorTime before = now(servers);
        Table.Round round = measure.get();
        ProcessorTime after = now(servers);
        return round.withTime(after.jvmMicros - before.jvmMicros, after.redisMicros - before.redisMicros);
    }
}
