package dev.weir.cli;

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
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One settings file under one profile, as the library reads it. */
final class SettingsFile {
    final List<ConfigEntry> entries = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();

    /** What only the application can settle. */
    final List<String> notes = new ArrayList<>();

    private final Path file;
    private final List<String> slips;
    private final Set<String> resolvers;

    SettingsFile(Path file, @Nullable String profile, List<String> resolvers) throws IOException {
        if (file.toString().matches("(?i).*\\.ya?ml")) {
            throw new IllegalArgumentException("only a properties file can be read, and " + file + " is YAML");
        }
        this.file = file;
        this.resolvers = resolvers.stream().map(Text::canonical).collect(Collectors.toSet());
        Sources sources = Sources.ofFile(Files.readAllBytes(file), String.valueOf(file.getFileName()), profile);
        this.slips = sources.errors();
        warnings.addAll(sources.warnings());
        for (ConfigEntry entry : sources.entries()) {
            if (entry.isUnresolved() && SettingName.isKnown(entry.name())) {
                notes.add(entry.name() + " is left out, because it has a ${...} that is not set here.");
            } else {
                entries.add(entry);
            }
        }
        if (entries.isEmpty() && notes.isEmpty()) {
            warnings.add(file + " has no setting that begins with ratelimit.");
        }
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
