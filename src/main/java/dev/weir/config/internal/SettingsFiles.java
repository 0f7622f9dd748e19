package dev.weir.config.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.internal.support.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLConnection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The application's {@code microprofile-config.properties}, read as UTF-8. Servers disagree on its encoding, and all
 * take a byte-order mark for part of the first name, so Weir's reading stands in for theirs.
 */
final class SettingsFiles {
    private static final String NAME = "microprofile-config.properties";
    private static final int DEFAULT_ORDINAL = 100;

    private final List<ConfigEntry> own = new ArrayList<>();
    private final Set<ConfigEntry> copies = new HashSet<>();
    private final List<String> places = new ArrayList<>();
    private final Properties merged = new Properties();
    final List<String> errors = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();

    SettingsFiles(ClassLoader application) {
        read("META-INF/" + NAME, false, application);
    }

    SettingsFiles(byte[] bytes, String name) throws IOException {
        add(bytes, name, false);
    }

    /** Reads a profile's own file, which beats the plain one. Where there is MicroProfile Config, that reads it. */
    void addProfile(String profile, ClassLoader application) {
        read("META-INF/" + NAME.replace(".", "-" + profile + "."), true, application);
    }

    void addResource(String name, ClassLoader application) {
        read(name, false, application);
    }

    private void read(String name, boolean ofProfile, ClassLoader application) {
        try {
            int before = own.size();
            for (URL file : Collections.list(application.getResources(name))) {
                URLConnection connection = file.openConnection();
                // A cached connection would keep the JAR open after undeployment.
                connection.setUseCaches(false);
                try (InputStream in = connection.getInputStream()) {
                    places.add(file.toString());
                    add(
                            in.readAllBytes(),
                            own.size() == before ? name.replace("META-INF/", "") : file.toString(),
                            ofProfile);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void add(byte[] bytes, String source, boolean ofProfile) throws IOException {
        // A file that has nothing for Weir, such as a library's, may be in any encoding.
        String asLatin = new String(bytes, ISO_8859_1);
        String text =
                Text.canonical(asLatin).contains("ratelimit") ? Text.decode(bytes, source) : new String(bytes, UTF_8);
        Properties properties = load(text);
        String ordinal = properties.getProperty("config_ordinal", "").strip();
        long rank = ConfigEntry.rankOf(ordinal.matches("-?\\d{1,9}") ? Integer.parseInt(ordinal) : DEFAULT_ORDINAL);
        own.addAll(Sources.entries(properties, source, ofProfile ? rank + 2 : rank - 1, false));
        properties.forEach(ofProfile ? merged::put : merged::putIfAbsent);
        FileSlips slips = FileSlips.in(text, source);
        errors.addAll(slips.errors);
        warnings.addAll(slips.warnings);
        copies.addAll(Sources.entries(load(new String(bytes, UTF_8)), "", rank, false));
        copies.addAll(Sources.entries(load(asLatin), "", rank, false));
    }

    static Properties load(String text) throws IOException {
        Properties properties = new Properties();
        try {
            properties.load(new StringReader(text));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    NAME + " cannot be read; write a backslash as \\\\: " + e.getMessage(), e);
        }
        return properties;
    }

    Properties merged() {
        return merged;
    }

    /** SmallRye names a source after its file. Payara does not, so its copies are known by their content. */
    private boolean isCopy(ConfigEntry entry) {
        return places.stream().anyMatch(entry.source()::contains)
                || copies.contains(new ConfigEntry(entry.name(), entry.value(), "", entry.rank(), false));
    }

    List<ConfigEntry> replaceCopiesIn(List<ConfigEntry> entries) {
        return Stream.concat(entries.stream().filter(entry -> !isCopy(entry)), own.stream())
                .toList();
    }
}
