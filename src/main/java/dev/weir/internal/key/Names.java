package dev.weir.internal.key;

import dev.weir.internal.support.Text;
import java.text.Normalizer;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Gives the spellings that an application is likely to take for one name the same text. */
final class Names {
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cf}\\p{Cc}\\u034F\\uFE00-\\uFE0F]");
    private static final Pattern ACCENTS = Pattern.compile("[\\u0300-\\u036F]");
    private static final Pattern SPACES = Pattern.compile(" {2,}");

    /** Letters that Unicode does not take apart, and that a database still compares as plain ones. */
    private static final Map<String, String> PLAIN_LETTERS =
            Map.of("ø", "o", "ł", "l", "đ", "d", "ð", "d", "ħ", "h", "æ", "ae", "œ", "oe");

    private Names() {}

    /** Without case, width, invisible signs or spaces at the ends. */
    static String lower(String name) {
        if (isPlainAscii(name)) {
            return Text.lower(name);
        }
        String visible = INVISIBLE
                .matcher(Normalizer.normalize(name, Normalizer.Form.NFKC))
                .replaceAll("");
        // Through upper case, so that forms such as a final sigma or a dotless i fold together too.
        return Normalizer.normalize(
                Text.lower(Text.lower(visible.strip()).toUpperCase(Locale.ROOT)), Normalizer.Form.NFC);
    }

    /** Also without accents, which MySQL ignores by default, and doubled spaces, which LDAP ignores. */
    static String ofAccount(String name) {
        String plain = lower(name);
        if (isPlainAscii(plain)) {
            return plain;
        }
        plain = ACCENTS.matcher(Normalizer.normalize(plain, Normalizer.Form.NFD))
                .replaceAll("");
        for (Map.Entry<String, String> letter : PLAIN_LETTERS.entrySet()) {
            plain = plain.replace(letter.getKey(), letter.getValue());
        }
        return Normalizer.normalize(SPACES.matcher(plain.strip()).replaceAll(" "), Normalizer.Form.NFC);
    }

    private static boolean isPlainAscii(String name) {
        return name.chars().allMatch(c -> c > ' ' && c <= '~');
    }
}
