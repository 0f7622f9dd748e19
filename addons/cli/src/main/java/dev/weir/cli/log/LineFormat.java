package dev.weir.cli.log;

import dev.weir.internal.support.Text;
import java.util.List;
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

    /** Common, Combined, ALB and JSON, which each line's start tells apart. */
    static LineFormat known(Set<String> wantedHeaders) {
        LineFormat common = new CommonFormat(new Fields(wantedHeaders));
        LineFormat json = new JsonFormat(new Fields(wantedHeaders));
        LineFormat alb = of(
                "$type $time_iso8601 $elb $remote_addr $target $t1 $t2 $t3 $status $target_status $received $sent"
                        + " \"$request\" \"$http_user_agent\" ",
                wantedHeaders);
        Set<String> albTypes = Set.of("http", "https", "h2", "grpcs", "ws", "wss");
        return line -> {
            String first = line.substring(0, Math.max(0, line.indexOf(' ')));
            return (line.startsWith("{") ? json : albTypes.contains(first) ? alb : common).read(line);
        };
    }

    /** A pattern of Tomcat, Apache, WildFly or nginx. */
    static LineFormat of(String pattern, Set<String> wantedHeaders) {
        return List.of("common", "combined", "alb", "json").contains(Text.lower(pattern.strip()))
                ? known(wantedHeaders)
                : new PatternFormat(pattern, new Fields(wantedHeaders));
    }
}
