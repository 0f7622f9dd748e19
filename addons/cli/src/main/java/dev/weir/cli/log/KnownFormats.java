package dev.weir.cli.log;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The forms that need no pattern. No line is of two of them, so the one that read the last line is tried first. */
final class KnownFormats implements LineFormat {
    static final List<String> NAMES = List.of("common", "combined", "alb", "json", "w3c", "haproxy", "envoy");

    private final W3cFormat w3c;
    private final List<LineFormat> all;
    private LineFormat last;

    KnownFormats(Set<String> wantedHeaders, Times times) {
        Fields fields = new Fields(wantedHeaders, times);
        this.w3c = new W3cFormat(new Fields(wantedHeaders, times.inUtc()));
        this.last = new CommonFormat(fields);
        this.all = List.of(
                new JsonFormat(fields),
                w3c,
                new RegexFormat(RegexFormat.ALB, fields),
                new RegexFormat(RegexFormat.HAPROXY, fields),
                new RegexFormat(RegexFormat.ENVOY, fields),
                last);
    }

    @Override
    public boolean takeDirective(String line) {
        return w3c.takeDirective(line);
    }

    @Override
    public @Nullable LoggedRequest read(String line) {
        LoggedRequest request = last.read(line);
        for (int i = 0; request == null && i < all.size(); i++) {
            request = all.get(i).read(line);
            last = request == null ? last : all.get(i);
        }
        return request;
    }
}
