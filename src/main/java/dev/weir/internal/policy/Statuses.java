package dev.weir.internal.policy;

import dev.weir.internal.support.Text;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads lists of HTTP statuses: {@code 2xx, 304}. */
public final class Statuses {
    private Statuses() {}

    public static Set<Integer> parse(String text) {
        Set<Integer> statuses = new HashSet<>();
        for (String item : Text.items(Text.lower(Text.tidy(text)).replace(' ', ','))) {
            if (!item.matches("[1-5](xx|\\d\\d)")) {
                throw new IllegalArgumentException("expected HTTP statuses, such as \"2xx\" or \"5xx, 304\"");
            }
            IntStream.rangeClosed(Integer.parseInt(item.replace('x', '0')), Integer.parseInt(item.replace('x', '9')))
                    .forEach(statuses::add);
        }
        return Set.copyOf(statuses);
    }

    /** A login may answer a success with a redirect. */
    static boolean haveSuccess(Set<Integer> statuses) {
        return Stream.of(200, 204, 302, 303).anyMatch(statuses::contains);
    }
}
