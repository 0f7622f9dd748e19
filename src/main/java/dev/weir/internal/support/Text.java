package dev.weir.internal.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads words as people type them, and writes them back safely. */
public final class Text {
    private static final Pattern ODD_SPACE = Pattern.compile("[\\s\\p{Z}\\uFEFF\\u200B]+");
    private static final Pattern COMMA = Pattern.compile("(?<!\\\\)[,，、]");
    private static final int LONGEST_QUOTE = 200;

    private Text() {}

    /** Makes each run of spaces of any kind one plain space, and drops those at the ends. */
    public static String tidy(String text) {
        return ODD_SPACE.matcher(text).replaceAll(" ").strip();
    }

    public static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }

    /** A name with case and punctuation taken out, as environment variables leave it. */
    public static String canonical(String name) {
        StringBuilder out = new StringBuilder(name.length());
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            if (Character.isLetterOrDigit(c)) {
                out.append(Character.toLowerCase(c));
            }
        }
        return out.toString();
    }

    /** The items of a list written with commas; empty items are skipped. A comma after a backslash is text. */
    public static List<String> items(String list) {
        return COMMA.splitAsStream(list)
                .map(item -> tidy(item.replace("\\,", ",")))
                .filter(item -> !item.isEmpty())
                .toList();
    }

    /** Text for a message or a log line: in quotes, on one line, and cut short if long. */
    public static String quote(String text) {
        return Json.string(text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text);
    }

    /** An enum constant as settings spell it. */
    public static String word(Enum<?> constant) {
        return lower(constant.name()).replace('_', '-');
    }

    public static <E extends Enum<E>> E choice(Class<E> type, String text) {
        List<E> constants = List.of(type.getEnumConstants());
        for (E constant : constants) {
            if (canonical(constant.name()).equals(canonical(text))) {
                return constant;
            }
        }
        List<String> words = constants.stream().map(Text::word).toList();
        throw new IllegalArgumentException("expected one of " + String.join(", ", words) + suggestion(text, words));
    }

    /** "; did you mean ...?" if a known name is close, or else nothing. */
    public static String suggestion(String typed, Collection<String> known) {
        return nearest(typed, known)
                .map(name -> "; did you mean " + quote(name) + "?")
                .orElse("");
    }

    public static Optional<String> nearest(String typed, Collection<String> known) {
        String word = canonical(typed);
        return known.stream()
                .filter(name -> word.length() <= LONGEST_QUOTE
                        && distance(word, canonical(name)) <= Math.max(2, word.length() / 3))
                .min(Comparator.comparingInt(name -> distance(word, canonical(name))));
    }

    /** How many letters must be added, dropped or changed to turn one word into the other. */
    public static int distance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < from.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 1; j < row.length; j++) {
                int changed = diagonal + (from.charAt(i) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(changed, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }

    /** The text of a file, which must be UTF-8. */
    public static String decode(byte[] bytes, String file) {
        try {
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            if (text.indexOf('\0') < 0) {
                return withoutMark(text);
            }
        } catch (CharacterCodingException e) {
            // Refused below.
        }
        throw new IllegalArgumentException(file + " is not in UTF-8; save it as UTF-8");
    }

    /** Without the byte-order mark that some editors begin a file with. */
    public static String withoutMark(String text) {
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }
}
