package dev.weir.cli.log;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Takes off what Docker, Compose, Kubernetes and syslog put around a line. Not thread-safe. */
final class Wrappers {
    private static final JsonFactory JSON = new JsonFactory();
    private static final String MOMENT = "\\d{4}-\\d\\d-\\d\\dT[\\d:.]+(?:Z|[-+][\\d:]+)";
    private static final Pattern COLOURS = Pattern.compile("\\e\\[[\\d;]*m");
    private static final Pattern KUBERNETES = Pattern.compile(MOMENT + " std(?:out|err) ([FP]) ");
    private static final Pattern PREFIXES =
            Pattern.compile("(?:[\\w.@-]+ +\\| )?(?:\\[pod/\\S+] )?(?:(?:<\\d+>)?(?:\\w{3} +\\d+ [\\d:]{8}|" + MOMENT
                    + ") (?:(?:\\S+ )?[\\w./-]+(?:\\[\\d+])?: )?)?");

    /** The start of a long line, which a container's runtime has cut into parts. */
    private String begun = "";

    /** Null if the line goes on in the next. */
    @Nullable
    String unwrap(String line) {
        Matcher part = KUBERNETES.matcher(line);
        if (part.lookingAt()) {
            return joined(line.substring(part.end()), part.group(1).equals("F"));
        }
        String ofDocker = line.startsWith("{\"log\"") ? logOf(line) : null;
        if (ofDocker != null) {
            return joined(ofDocker, ofDocker.endsWith("\n"));
        }
        return PREFIXES.matcher(COLOURS.matcher(line).replaceAll("")).replaceFirst("");
    }

    private @Nullable String joined(String part, boolean isLast) {
        String whole = begun + part;
        begun = isLast || whole.length() > Lines.LONGEST ? "" : whole;
        return begun.isEmpty() ? whole.strip() : null;
    }

    private static @Nullable String logOf(String line) {
        try (JsonParser json = JSON.createParser(line)) {
            json.nextToken();
            json.nextFieldName();
            return json.nextTextValue();
        } catch (IOException e) {
            return null;
        }
    }
}
