package dev.weir.cli.log;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A form whose fields a regular expression finds. Its groups have the names of {@link FieldNames}. */
final class RegexFormat implements LineFormat {
    private static final String REQUEST = "\"(?<request>(?:[^\"\\\\]|\\\\.)*+)\"";

    /** It writes an IPv6 address without brackets, and so does HAProxy. */
    static final Pattern ALB = Pattern.compile(
            "(?:https?|h2|grpcs|wss?) (?<time>\\S+) \\S+ (?<ip>\\S+):\\d+ (?:\\S+ ){4}(?<status>\\S+) (?:\\S+ ){3}"
                    + REQUEST + " \"(?<userAgent>[^\"]*)\" .*");

    static final Pattern HAPROXY = Pattern.compile(
            "(?<ip>\\S+):\\d+ \\[(?<time>[^]]+)] \\S+ \\S+ [-+\\d/]+ (?:-1|(?<status>\\d+)) (?:\\S+ ){6}(?:\\{[^}]*} )*"
                    + REQUEST + ".*");

    /** Istio's form has more fields after the status, and the real peer near its end. */
    static final Pattern ENVOY = Pattern.compile(
            "\\[(?<time>[^]]+)] " + REQUEST
                    + " (?<status>\\d+) \\S+ (?:\\S+ \\S+ \"[^\"]*\" )?(?:\\S+ ){4}\"(?<xff>[^\"]*)\" \"(?<userAgent>[^\"]*)\"(?: \"[^\"]*\"){3}(?: (?:\\S+ ){3}(?<ip>\\S+) .*)?");

    private static final Pattern GROUP = Pattern.compile("\\(\\?<(\\w+)>");

    private final Pattern form;
    private final Fields fields;
    private final Map<String, BiConsumer<Fields, String>> setters = new HashMap<>();

    RegexFormat(Pattern form, Fields fields) {
        this.form = form;
        this.fields = fields;
        GROUP.matcher(form.pattern())
                .results()
                .map(group -> group.group(1))
                .forEach(name -> setters.put(name, requireNonNull(FieldNames.setter(name))));
    }

    @Override
    public @Nullable LoggedRequest read(String line) {
        Matcher found = form.matcher(line);
        if (!found.matches()) {
            return null;
        }
        fields.clear();
        setters.forEach((name, setter) -> setter.accept(fields, requireNonNullElse(found.group(name), "")));
        return fields.request();
    }
}
