package dev.weir.cli.log;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A server's own pattern: fields with fixed text between them. A field ends where the text after it begins. */
final class PatternFormat implements LineFormat {
    private static final Pattern FIELD =
            Pattern.compile("\\$\\{?(\\w+)}?|%[<>]?(?:\\{([^}]*)})([a-zA-Z](?![a-zA-Z]))?|%[<>]?([a-zA-Z])");
    private static final Map<String, Fields.Kind> LETTERS = Map.of(
            "t",
            Fields.Kind.TIME,
            "h",
            Fields.Kind.PEER,
            "a",
            Fields.Kind.PEER,
            "r",
            Fields.Kind.REQUEST,
            "m",
            Fields.Kind.METHOD,
            "U",
            Fields.Kind.TARGET,
            "q",
            Fields.Kind.QUERY,
            "s",
            Fields.Kind.STATUS,
            "u",
            Fields.Kind.USER);

    /** {@code bracketed} is for {@code %t}, which brings its own brackets and has a space within them. */
    private record Field(@Nullable BiConsumer<Fields, String> setter, boolean bracketed, String after) {}

    private final Fields fields;
    private final String start;
    private final List<Field> pattern = new ArrayList<>();

    PatternFormat(String typed, Fields fields) {
        this.fields = fields;
        // A path and its query stand together, and are one target.
        String text = typed.replace("&quot;", "\"")
                .replace("\\\"", "\"")
                .replace("\\t", "\t")
                .replace("%U%q", "%U")
                .replace("$uri$is_args$args", "$uri");
        List<MatchResult> found = FIELD.matcher(text).results().toList();
        if (found.isEmpty()) {
            throw new IllegalArgumentException(
                    "--format has no field; expected such as '%h %l %u %t \"%r\" %s' or '$remote_addr [$time_local] \"$request\"'");
        }
        this.start = text.substring(0, found.get(0).start());
        for (int i = 0; i < found.size(); i++) {
            MatchResult field = found.get(i);
            boolean isLast = i == found.size() - 1;
            String after = text.substring(
                    field.end(), isLast ? text.length() : found.get(i + 1).start());
            if (after.isEmpty() && !isLast) {
                throw new IllegalArgumentException("--format has nothing between " + field.group()
                        + " and the next field, so they cannot be told apart");
            }
            pattern.add(new Field(setterOf(field), field.group().equals("%t"), after));
        }
    }

    private static @Nullable BiConsumer<Fields, String> setterOf(MatchResult field) {
        if (field.group(1) != null) {
            // In nginx, that is the host which the client has asked for.
            return field.group(1).equals("host") ? null : FieldNames.setter(field.group(1));
        }
        String argument = requireNonNullElse(field.group(2), "");
        String letter = requireNonNullElse(field.group(3), requireNonNullElse(field.group(4), ""));
        if (letter.equals("i") || argument.startsWith("i,")) {
            return FieldNames.header(argument.replaceFirst("^i,", ""));
        }
        Fields.Kind kind = LETTERS.get(letter);
        return kind != null ? FieldNames.setter(kind) : letter.isEmpty() ? FieldNames.setter(argument) : null;
    }

    @Override
    public @Nullable LoggedRequest read(String line) {
        if (!line.startsWith(start)) {
            return null;
        }
        fields.clear();
        int at = start.length();
        for (Field field : pattern) {
            int end = field.after.isEmpty() ? line.length() : endOf(field, line, at);
            if (end < 0) {
                return null;
            }
            if (field.setter != null) {
                field.setter.accept(fields, line.substring(at, end));
            }
            at = end + field.after.length();
        }
        return fields.request();
    }

    /** An unquoted list of addresses has a space after each comma, and an unbracketed time one before its offset. */
    private static int endOf(Field field, String line, int from) {
        int end = Fields.find(field.after, line, field.bracketed ? Math.max(from, line.indexOf(']', from)) : from);
        while (field.after.startsWith(" ")
                && end > from
                && (line.charAt(end - 1) == ',' || isOffset(line, from, end))) {
            end = line.indexOf(field.after, end + 1);
        }
        return end;
    }

    private static boolean isOffset(String line, int from, int space) {
        return line.startsWith("/", from + 2)
                && (line.startsWith(" +", space) || line.startsWith(" -", space))
                && space - from == 20;
    }

    @Override
    public boolean endsInBareField() {
        Field last = pattern.get(pattern.size() - 1);
        return last.setter != null && last.after.isEmpty();
    }
}
