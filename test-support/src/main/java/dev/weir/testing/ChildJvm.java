package dev.weir.testing;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Commands that run a test's class in a JVM of its own, on the test's class path. */
public final class ChildJvm {
    private static final Path OWN_HOME = Path.of(System.getProperty("java.home"));
    private static final Pattern VERSION = Pattern.compile("JAVA_VERSION=\"(\\d+)");

    private ChildJvm() {}

    /** On this Java, with a heap such as {@code 64m}. */
    public static String[] command(String heap, Class<?> main, String... arguments) {
        return command(OWN_HOME, heap, main, arguments);
    }

    /** On the newest Java that is installed beside this one, for virtual threads. */
    public static String[] commandOnNewestJava(String heap, Class<?> main, String... arguments) {
        return command(newestJava(), heap, main, arguments);
    }

    public static Path newestJava() {
        return Local.io(() -> {
            try (Stream<Path> homes = Files.list(requireNonNull(OWN_HOME.getParent()))) {
                return homes.filter(home -> Files.exists(home.resolve("release")))
                        .max(Comparator.comparingInt(ChildJvm::versionAt))
                        .orElse(OWN_HOME);
            }
        });
    }

    private static int versionAt(Path home) {
        Matcher version = VERSION.matcher(Local.io(() -> Files.readString(home.resolve("release"))));
        return version.find() ? Integer.parseInt(version.group(1)) : 0;
    }

    private static String[] command(Path home, String heap, Class<?> main, String... arguments) {
        return Stream.concat(
                        Stream.of(
                                home.resolve("bin/java").toString(),
                                "-Xmx" + heap,
                                "-cp",
                                System.getProperty("java.class.path"),
                                main.getName()),
                        Stream.of(arguments))
                .toArray(String[]::new);
    }

    /** A thread for each task: a virtual one where this Java has them. */
    public static ExecutorService threadForEachTask() {
        return Runtime.version().feature() < 21
                ? Executors.newCachedThreadPool()
                : Local.io(() -> (ExecutorService) Executors.class
                        .getMethod("newVirtualThreadPerTaskExecutor")
                        .invoke(null));
    }
}
