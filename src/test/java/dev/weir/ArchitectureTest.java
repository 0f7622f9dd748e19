package dev.weir;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.weir.cdi.RateLimited;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The package rules of docs/architecture.md. */
class ArchitectureTest {
    private static final JavaClasses WEIR = new ClassFileImporter().importPath("target/classes");
    private static final List<String> INNER = List.of(
            "support", "path", "key", "policy", "account", "usage", "store", "engine", "client", "overload", "api");
    private static final List<String> OUTER = List.of(
            "memory", "redis", "jdbc", "caller", "config", "runtime", "http", "method", "servlet", "rest", "cdi",
            "admin");
    private static final List<String> ROWS =
            Stream.concat(INNER.stream(), OUTER.stream()).toList();

    private static String[] packages(List<String> rows) {
        return rows.stream()
                .flatMap(row -> INNER.contains(row)
                        ? Stream.of("dev.weir.internal." + row)
                        : Stream.of("dev.weir." + row, "dev.weir." + row + ".internal"))
                .toArray(String[]::new);
    }

    @Test
    void importsPointUpTheTableOnly() {
        assertThat(WEIR.stream().map(JavaClass::getPackageName).filter(name -> !name.equals("dev.weir")))
                .isSubsetOf(packages(ROWS));
        for (int i = 0; i < ROWS.size() - 1; i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(ROWS.subList(i, i + 1)))
                    .should()
                    // The annotation keeps its released name, though every framework's methods carry it.
                    .dependOnClassesThat(
                            JavaClass.Predicates.resideInAnyPackage(packages(ROWS.subList(i + 1, ROWS.size())))
                                    .and(com.tngtech.archunit.base.DescribedPredicate.not(
                                            JavaClass.Predicates.belongToAnyOf(RateLimited.class))))
                    .check(WEIR);
        }
    }

    @Test
    void configDoesNotImportRedis() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(List.of("config")))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(List.of("redis")))
                .check(WEIR);
    }

    @Test
    void ofThePublicTypesOnlyBuildersAndFactoriesReachInward() {
        noClasses()
                .that()
                .resideInAPackage("dev.weir")
                .and()
                .haveNameNotMatching("dev\\.weir\\.(Policy|Policy.Builder|Rate|RateLimiter.Builder|Store)")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.weir.*..")
                .check(WEIR);
    }

    @ParameterizedTest
    @CsvSource({
        "org.redisson.., redis",
        "io.netty.., redis",
        "java.sql.., jdbc",
        "org.eclipse.microprofile.config.., config",
        "jakarta.servlet.., http servlet rest cdi admin",
        "jakarta.enterprise.inject.., cdi",
        "jakarta.enterprise.context.., cdi",
        "jakarta.enterprise.concurrent.., caller",
        "jakarta.ws.rs.., rest",
        "io.micrometer.., admin"
    })
    void eachLibraryHasItsOwnPackages(String library, String importers) {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(List.of(importers.split(" ", -1))))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .check(WEIR);
    }

    @Test
    void thePublicApiIsSmallAndHasNoRecords() {
        assertThat(WEIR.stream()
                        .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC)
                                && !type.getPackageName().contains(".internal")))
                .hasSizeBetween(20, 30)
                .noneMatch(JavaClass::isRecord);
    }

    @Test
    void everyPackageIsCheckedForNulls() {
        assertThat(WEIR.stream().map(JavaClass::getPackage))
                .allMatch(each -> each.isAnnotatedWith("org.jspecify.annotations.NullMarked"));
    }
}
