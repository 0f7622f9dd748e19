package dev.weir.testing;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds a project outside the checkout, as a user would, with the JARs of this build. */
public final class OutsideMaven {
    private static final Path PROJECT = Local.project();

    /** It stands in front of the user's own repository, which stays as it is. */
    private static final Path REPOSITORY = PROJECT.resolve("target/repository");

    public static final String VERSION = Local.io(() -> Files.readString(PROJECT.resolve("pom.xml")))
            .replaceFirst("(?s).*?<version>(.*?)</version>.*", "$1");

    private OutsideMaven() {}

    public static void run(Path folder, String... goals) {
        install("weir-parent", PROJECT.resolve("pom.xml"), null);
        install("weir-test-support", PROJECT.resolve("test-support/pom.xml"), PROJECT.resolve("test-support/target"));
        install("weir", PROJECT.resolve("src/target/.flattened-pom.xml"), PROJECT.resolve("src/target"));
        Path starter = PROJECT.resolve("addons/spring-boot/target");
        install("weir-spring-boot-starter", starter.resolve(".flattened-pom.xml"), starter);
        Local.run(Stream.concat(
                        Stream.of(
                                PROJECT.resolve("mvnw").toString(),
                                "-q",
                                "-B",
                                "-f",
                                folder.resolve("pom.xml").toString(),
                                "-Dmaven.repo.local=" + REPOSITORY,
                                "-Dmaven.repo.local.tail="
                                        + Path.of(System.getProperty("user.home"), ".m2/repository")),
                        Stream.of(goals))
                .toArray(String[]::new));
    }

    private static void install(String artifact, Path pom, @Nullable Path built) {
        String name = artifact + "-" + VERSION;
        Path place = REPOSITORY.resolve("dev/weir/" + artifact + "/" + VERSION);
        copy(pom, place.resolve(name + ".pom"));
        if (built != null) {
            copy(built.resolve(name + ".jar"), place.resolve(name + ".jar"));
        }
    }

    public static void copy(Path from, Path to) {
        Local.io(() -> Files.copy(
                from,
                Files.createDirectories(requireNonNull(to.getParent())).resolve(to.getFileName()),
                StandardCopyOption.REPLACE_EXISTING));
    }
}
