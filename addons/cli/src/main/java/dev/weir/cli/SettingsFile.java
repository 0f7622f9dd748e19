package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.RateLimitListener;
import dev.weir.caller.Caller;
import dev.weir.caller.KeyResolver;
import dev.weir.config.internal.ConfigEntry;
import dev.weir.config.internal.PolicySettings;
import dev.weir.config.internal.SettingName;
import dev.weir.config.internal.Settings;
import dev.weir.config.internal.SettingsReader;
import dev.weir.config.internal.Sources;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.support.Errors;
import dev.weir.internal.support.Json;
import dev.weir.internal.support.Text;
import dev.weir.memory.InMemoryStore;
import dev.weir.runtime.internal.ActiveSettings;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One settings file under one profile, as the library reads it. */
final class SettingsFile {
    private static final Pattern PROFILED = Pattern.compile("(?m)^\\W*?%([\\w,-]+)[.\"']");

    /** The profiles that it names. */
    final Set<String> profiles = new LinkedHashSet<>();

    final List<ConfigEntry> entries = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();

    /** What only the application can settle. */
    final List<String> notes = new ArrayList<>();

    private final Path file;
    private final @Nullable String profile;

    /** Whether a profile's settings stand in a document of their own, and not after a percent sign. */
    private final boolean hasDocuments;

    private final List<String> slips = new ArrayList<>();
    private final Set<String> resolvers;

    SettingsFile(Path file, @Nullable String profile, List<String> resolvers) throws IOException {

        this.file = file;
        this.resolvers = resolvers.stream().map(Text::canonical).collect(Collectors.toSet());
        this.profile = profile;
        String name = String.valueOf(file.getFileName());
        byte[] bytes = Files.readAllBytes(file);
        String text = Text.decode(bytes, name);
        BootFile boot = BootFile.isOne(file, text) ? new BootFile(file) : null;
        this.hasDocuments = boot != null && !PROFILED.matcher(text).find();
        PROFILED.matcher(text).results().forEach(found -> profiles.addAll(Text.items(found.group(1))));
        if (boot != null) {
            profiles.addAll(boot.profiles());
            notes.addAll(
                    boot.imports()
                            ? List.of(
                                    "what spring.config.import names is not read here; check each such file by itself.")
                            : List.of());
        }
        for (String document : BootFile.isYaml(file) ? List.<String>of() : documentsOf(text)) {
            Sources lines = Sources.ofFile(document.getBytes(UTF_8), name, profile);
            slips.addAll(lines.errors());
            warnings.addAll(lines.warnings());
        }
        Sources sources = boot != null ? boot.under(profile) : Sources.ofFile(bytes, name, profile);
        for (ConfigEntry entry : sources.entries()) {
            if (entry.isUnresolved() && SettingName.isKnown(entry.name())) {
                notes.add(entry.name() + " is left out, because it has a ${...} that is not set here.");
            } else {
                entries.add(entry);
            }
        }
        if (entries.isEmpty()
                && notes.isEmpty()
                && (profiles.isEmpty() || !Text.canonical(text).contains("ratelimit"))) {
            warnings.add(file + " has no setting that begins with ratelimit.");
        }
    }

    /** Each begins with as many empty lines as stand before it, so that its lines keep their numbers. */
    private static List<String> documentsOf(String text) {
        List<String> documents = new ArrayList<>();
        int linesBefore = 0;
        for (String document : text.split("(?m)^(?=[#!]---\\s*$)", -1)) {
            documents.add("\n".repeat(linesBefore) + document);
            linesBefore += (int) document.lines().count();
        }
        return documents;
    }

    /** What must stand before lines that are to take effect under the chosen profile. */
    String startOfProfile() {
        return profile == null || !hasDocuments
                ? ""
                : (BootFile.isYaml(file) ? "---\n" : "#---\n")
                        + line("spring.config.activate.on-profile", profile.replace(",", " & "));
    }

    /** A setting as this file would have it, for the chosen profile. */
    String line(String name, String value) {
        String full = profile == null || hasDocuments ? name : "%" + profile + "." + name;
        return BootFile.isYaml(file)
                ? Json.write(full) + ": " + Json.write(value) + "\n"
                : full.replace("\\", "\\\\").replaceAll("[ :=]", "\\\\$0") + "="
                        + value.replace("\\", "\\\\").replace("\n", "\\n") + "\n";
    }

    /** Reads some of the entries, or more. A wrong one is an {@link IllegalArgumentException}. */
    Settings read(List<ConfigEntry> chosen) throws IOException {
        Thread thread = Thread.currentThread();
        ClassLoader own = thread.getContextClassLoader();
        // A Redisson file on the application's class path lies beside META-INF, or beside application.properties.
        URL folder = requireNonNull(file.toAbsolutePath().getParent()).toUri().toURL();
        try (URLClassLoader application = new URLClassLoader(
                new URL[] {folder, URI.create(folder + "../").normalize().toURL()}, own)) {
            thread.setContextClassLoader(application);
            Errors.throwIfAny(slips);
            return SettingsReader.readWithoutAnnotations(chosen, resolvers, this::leftOut)
                    .checked();
        } catch (IllegalArgumentException e) {
            String message = String.valueOf(e.getMessage());
            throw new IllegalArgumentException(
                    message
                            + (message.contains("named key or KeyResolver")
                                    ? "\nName the application's own resolvers with --resolver."
                                    : ""),
                    e);
        } finally {
            thread.setContextClassLoader(own);
        }
    }

    private void leftOut(PolicySettings policy) {
        String name = policy.definition().name();
        boolean waitsForVariable = notes.stream().anyMatch(note -> note.contains(name + ".rate "));
        (policy.paths().isEmpty() || waitsForVariable ? notes : warnings)
                .add(
                        "policy " + Text.quote(name)
                                + " has no rate in this file. A deployment fails unless @RateLimited or another source gives it one.");
    }

    /** Puts settings in force on an engine. The application's resolvers are not here, and find nothing. */
    ActiveSettings activate(Settings settings, Engine engine) {
        engine.install(
                settings.policies().stream().map(PolicySettings::definition).toList());
        return ActiveSettings.of(
                settings, engine, resolvers.stream().collect(Collectors.toMap(name -> name, AbsentResolver::new)));
    }

    static Engine engine(InstantSource clock, int maxKeys, List<RateLimitListener> listeners) {
        return new Engine(InMemoryStore.create(clock, maxKeys).backend(), listeners);
    }

    private record AbsentResolver(String name) implements KeyResolver {
        @Override
        public Optional<String> resolve(Caller caller) {
            return Optional.empty();
        }
    }
}
