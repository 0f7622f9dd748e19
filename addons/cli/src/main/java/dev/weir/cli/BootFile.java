package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.config.internal.Sources;
import dev.weir.internal.support.Text;
import dev.weir.spring.internal.EnvironmentSources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Profiles;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.util.PropertyPlaceholderHelper;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;

/** A settings file of Spring Boot, with its lists, documents and profiles. Quarkus's YAML is read the same way. */
final class BootFile {
    private static final String ON_PROFILE = "spring.config.activate.on-profile";
    private static final Pattern SIGNS =
            Pattern.compile("(?m)^(?:[#!]---\\s*$|\\s*spring\\.|\\s*rate-?limit\\.\\S*\\[)");

    private final Path file;
    private final List<PropertySource<?>> documents;

    BootFile(Path file) throws IOException {
        this.file = file;
        this.documents = load(file);
    }

    static boolean isYaml(Path file) {
        return file.toString().matches("(?i).*\\.ya?ml");
    }

    /** A properties file with none of Boot's own forms means the same on every stack. */
    static boolean isOne(Path file, String text) throws IOException {
        return isYaml(file)
                || SIGNS.matcher(text).find()
                || (nameOf(file).equals("application.properties")
                        && !new BootFile(file).profilesOfFiles().isEmpty());
    }

    private static String nameOf(Path file) {
        return String.valueOf(file.getFileName());
    }

    private static List<PropertySource<?>> load(Path file) throws IOException {
        byte[] bytes = Text.decode(Files.readAllBytes(file), nameOf(file)).getBytes(UTF_8);
        try {
            return isYaml(file)
                    ? new YamlPropertySourceLoader().load(nameOf(file), new ByteArrayResource(bytes))
                    : new PropertiesPropertySourceLoader()
                            .load(
                                    nameOf(file).replaceFirst("(?:\\.properties)?$", ".properties"),
                                    new ByteArrayResource(bytes));
        } catch (MarkedYAMLException e) {
            // The parser's own message quotes the line, which may hold a password.
            throw new IllegalArgumentException("line " + (e.getProblemMark().getLine() + 1) + " of " + nameOf(file)
                    + " is not valid YAML: " + e.getProblem());
        } catch (YAMLException | IllegalStateException e) {
            throw new IllegalArgumentException(nameOf(file) + " cannot be read: " + e.getMessage(), e);
        }
    }

    /** The profiles that its documents and the files beside it name. */
    List<String> profiles() throws IOException {
        return Stream.concat(
                        documents.stream()
                                .flatMap(document -> listed(document, ON_PROFILE).stream())
                                .flatMap(expression -> Stream.of(expression.split("[!&|() ]+"))),
                        profilesOfFiles().stream())
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
    }

    private List<String> profilesOfFiles() throws IOException {
        Pattern ofProfile = Pattern.compile(
                Pattern.quote(nameOf(file).replaceFirst("\\.\\w+$", "")) + "-(.+)\\.(?:ya?ml|properties)");
        try (Stream<Path> beside =
                Files.list(requireNonNull(file.toAbsolutePath().getParent()))) {
            return beside.map(other -> ofProfile.matcher(nameOf(other)))
                    .filter(Matcher::matches)
                    .map(name -> name.group(1))
                    .sorted()
                    .toList();
        }
    }

    /** Whether it has Boot read settings from elsewhere, which are not read here. */
    boolean imports() {
        return documents.stream()
                .anyMatch(document -> !listed(document, "spring.config.import").isEmpty());
    }

    /**
     * The settings under some profiles, with commas between them; or with null, under those that the file makes active.
     */
    Sources under(@Nullable String chosen) throws IOException {
        Set<String> active = activeProfiles(chosen);
        List<PropertySource<?>> all = new ArrayList<>(documents);
        for (String profile : active) {
            for (String extension : List.of(".yaml", ".yml", ".properties")) {
                Path ofProfile =
                        file.resolveSibling(nameOf(file).replaceFirst("\\.\\w+$", "") + "-" + profile + extension);
                all.addAll(Files.isRegularFile(ofProfile) ? load(ofProfile) : List.of());
            }
        }
        ConfigurableEnvironment environment = new AbstractEnvironment() {};
        environment.setIgnoreUnresolvableNestedPlaceholders(true);
        for (PropertySource<?> document : all) {
            String[] needed = listed(document, ON_PROFILE).toArray(String[]::new);
            if ((needed.length == 0 || Profiles.of(needed).matches(active::contains))
                    && !document.containsProperty("spring.config.activate.on-cloud-platform")) {
                environment.getPropertySources().addFirst(document);
            }
        }
        // It lists no names, so a variable fills a placeholder, and is no setting of the file's.
        environment.getPropertySources().addFirst(new PropertySource<Object>("environment") {
            @Override
            public @Nullable Object getProperty(String name) {
                return name.equals("mp.config.profile")
                        ? String.join(",", active)
                        : System.getenv(name.replaceAll("\\W", "_").toUpperCase(Locale.ROOT));
            }
        });
        return EnvironmentSources.of(environment, List.of());
    }

    private Set<String> activeProfiles(@Nullable String chosen) {
        List<String> named = new ArrayList<>(inEveryProfile("spring.profiles.include"));
        named.addAll(chosen != null ? Text.items(chosen) : inEveryProfile("spring.profiles.active"));
        named.addAll(named.isEmpty() ? inEveryProfile("spring.profiles.default") : List.of());
        Set<String> active = new LinkedHashSet<>();
        (named.isEmpty() ? List.of("default") : named).forEach(profile -> addWithGroup(profile, active));
        return active;
    }

    private void addWithGroup(String profile, Set<String> active) {
        if (active.add(profile)) {
            inEveryProfile("spring.profiles.group." + profile).forEach(member -> addWithGroup(member, active));
        }
    }

    private List<String> inEveryProfile(String name) {
        return documents.stream()
                .filter(document -> listed(document, ON_PROFILE).isEmpty())
                .map(document -> listed(document, name))
                .filter(items -> !items.isEmpty())
                .reduce((earlier, later) -> later)
                .orElse(List.of());
    }

    private static List<String> listed(PropertySource<?> document, String name) {
        PropertyPlaceholderHelper placeholders = new PropertyPlaceholderHelper("${", "}", ":", null, true);
        Stream<Object> items = Stream.iterate(0, i -> document.containsProperty(name + "[" + i + "]"), i -> i + 1)
                .map(i -> requireNonNull(document.getProperty(name + "[" + i + "]")));
        return Stream.concat(Stream.ofNullable(document.getProperty(name)), items)
                .flatMap(item -> Text.items(placeholders.replacePlaceholders(item.toString(), System::getenv)).stream())
                .toList();
    }
}
