package dev.weir.config.internal;

import dev.weir.internal.support.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds lines of a properties file that are valid, and cannot be what their author meant. The format never refuses a
 * line, so what was meant for Weir can end up in another property, or be replaced by a later one, without a word.
 */
final class FileSlips {
    private static final Pattern MEANT_FOR_WEIR =
            Pattern.compile("(?i)(?:(?:export|set|env) |\\[ ?|- )?(?:%[^.]+\\.)?ratelimit[._\\]].*");
    private static final Pattern ITEM = Pattern.compile("(?:[A-Z|]+ )?[/*].*|\\d[\\d_]* ?/.*");

    /** One property, from the lines that it stands on. {@code number} is that of the first. */
    private record Property(int number, List<String> lines, String name, String value) {
        boolean isOurs() {
            return SettingName.mayBeOurs(name);
        }
    }

    private final String file;
    final List<String> errors = new ArrayList<>();

    /** Where the line may be meant as it stands. */
    final List<String> warnings = new ArrayList<>();

    private FileSlips(String file) {
        this.file = file;
    }

    static FileSlips in(String text, String file) throws IOException {
        FileSlips slips = new FileSlips(file);
        Map<String, Property> seen = new HashMap<>();
        Property before = null;
        for (Property property : properties(text)) {
            slips.checkSwallowed(property);
            if (property.isOurs()) {
                slips.checkRepeated(property, seen.put(property.name, property));
                slips.checkJoined(property);
            } else if (before != null && before.isOurs() && before.number + before.lines.size() == property.number) {
                slips.checkCutOff(property, before);
            }
            before = property;
        }
        return slips;
    }

    private static List<Property> properties(String text) throws IOException {
        List<String> lines = text.lines().toList();
        List<Property> properties = new ArrayList<>();
        for (int from = 0, to; from < lines.size(); from = to) {
            boolean comment = lines.get(from).matches("[ \t\f]*[#!].*");
            to = from + 1;
            while (!comment && to < lines.size() && goesOn(lines.get(to - 1))) {
                to++;
            }
            Properties one = SettingsFiles.load(String.join("\n", lines.subList(from, to)));
            for (String name : one.stringPropertyNames()) {
                properties.add(new Property(from + 1, lines.subList(from, to), name, one.getProperty(name, "")));
            }
        }
        return properties;
    }

    /** Whether a line ends with a backslash that is not itself escaped. */
    private static boolean goesOn(String line) {
        int end = line.length();
        while (end > 0 && line.charAt(end - 1) == '\\') {
            end--;
        }
        return (line.length() - end) % 2 == 1;
    }

    private void checkSwallowed(Property property) {
        for (int i = property.isOurs() ? 1 : 0; i < property.lines.size(); i++) {
            if (MEANT_FOR_WEIR.matcher(Text.tidy(property.lines.get(i))).matches()) {
                report(
                        errors,
                        property,
                        i,
                        i > 0
                                ? "is part of the value above it, whose line ends with a backslash. Write a backslash as \\\\."
                                : "is not read as a setting. Write each as ratelimit.<name>=<value>, with nothing before it, not"
                                        + " even a no-break space; this format has no sections.");
            }
        }
    }

    private void checkRepeated(Property property, @Nullable Property earlier) {
        if (earlier != null && !Text.tidy(earlier.value).equals(Text.tidy(property.value))) {
            report(
                    errors,
                    property,
                    0,
                    "replaces line " + earlier.number + ", which has the same name. Rename or remove one.");
        }
    }

    private void checkJoined(Property property) {
        for (int i = 1;
                i < property.lines.size() && Text.canonical(property.name).endsWith("paths");
                i++) {
            if (property.lines.get(i - 1).matches(".*[/*][^,= ]*\\\\")
                    && property.lines.get(i).strip().startsWith("/")) {
                report(
                        warnings,
                        property,
                        i,
                        "is joined to the path above it. If it is a path of its own, put a comma between them.");
            }
        }
    }

    private void checkCutOff(Property property, Property above) {
        String line = Text.tidy(property.lines.get(0));
        boolean dangling = Text.tidy(above.lines.get(above.lines.size() - 1)).matches(".*[,\\\\]");
        if (ITEM.matcher(line).matches() || (dangling && !line.contains("="))) {
            report(
                    errors,
                    property,
                    0,
                    "is not part of " + above.name + ". To go on with a value, end the line above with a"
                            + " backslash, and nothing after that, not even a space.");
        }
    }

    /** A line about a store may hold a password, so only its name is quoted. */
    private void report(List<String> into, Property property, int line, String cause) {
        String shown = Text.tidy(property.lines.get(line)).replaceFirst("(?i)((?:redis|jdbc)[._]\\w+).*", "$1...");
        into.add("line " + (property.number + line) + " of " + file + ", " + Text.quote(shown) + ", " + cause);
    }
}
