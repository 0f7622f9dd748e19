package dev.weir.bench;

import dev.weir.testing.Local;
import java.util.Map;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs a class's JMH benchmarks in rounds, each in a fresh JVM. */
final class Jmh {

    private Jmh() {}

    /** A row for each method and value of the parameter. */
    static Table measure(Class<?> benchmarks, int threads, String parameter, String... values) {
        return measure(benchmarks, threads, Map.of(), parameter, values);
    }

    /** The same, with these values for its other parameters. */
    static Table measure(
            Class<?> benchmarks, int threads, Map<String, String> fixed, String parameter, String... values) {
        Table table = new Table();
        for (int round = 0; round < Table.rounds(); round++) {
            OptionsBuilder options = new OptionsBuilder();
            fixed.forEach(options::param);
            Runner runner = new Runner(options.include(benchmarks.getName())
                    .param(parameter, values)
                    .threads(threads)
                    .forks(1)
                    // Or a short run measures the kernel handing out fresh pages to those who allocate.
                    .jvmArgs("-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch")
                    .jvmArgsAppend("-D" + Version.JAR + "=" + System.getProperty(Version.JAR))
                    // With every core busy, the compiler needs seconds.
                    .warmupIterations(6)
                    .warmupTime(TimeValue.milliseconds(400))
                    .measurementIterations(2)
                    .measurementTime(TimeValue.milliseconds(400))
                    .shouldFailOnError(true)
                    .verbosity(VerboseMode.SILENT)
                    .build());
            for (RunResult result : Local.io(runner::run)) {
                String method = result.getPrimaryResult().getLabel();
                table.add(
                        values.length == 1 ? method : result.getParams().getParam(parameter) + " " + parameter,
                        new Table.Round(result.getPrimaryResult().getScore()));
            }
        }
        return table;
    }

    /** Ends the run, because a limiter that refuses is not doing the work that is being compared. */
    static boolean mustAdmit(boolean admitted) {
        if (!admitted) {
            throw new IllegalStateException("a call was refused");
        }
        return true;
    }
}
