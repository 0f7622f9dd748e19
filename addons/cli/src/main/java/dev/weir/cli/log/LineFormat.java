package dev.weir.cli.log;

import dev.weir.internal.support.Text;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads lines of one form. Not thread-safe. */
public interface LineFormat {
    /** Null if the line is not of this form. */
    @Nullable
    LoggedRequest read(String line);

    /** Whether a line that was cut within its last field could pass for a whole one, and mean something else. */
    default boolean endsInBareField() {
        return false;
    }

    /** Takes a line that is no request, and may say how the next ones are written. False if it is no such line. */
    default boolean takeDirective(String line) {
        return false;
    }

    /** For one file: a pattern of Tomcat, Apache, WildFly or nginx, or the name of a form that needs none. */
    static LineFormat of(String pattern, Set<String> wantedHeaders, Times times) {
        return KnownFormats.NAMES.contains(Text.lower(pattern.strip()))
                ? new KnownFormats(wantedHeaders, times)
                : new PatternFormat(pattern, new Fields(wantedHeaders, times));
    }
}
