package dev.weir.internal.path;

import static java.util.Objects.requireNonNullElse;

import dev.weir.internal.support.Text;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One item of {@code urls}, such as {@code https://api.partner.example/v1/*} or {@code POST *.partner.example/orders}.
 * It takes in all that is below its path, because people write an API's base address.
 *
 * @param scheme empty for any
 * @param port negative for the scheme's own, or with no scheme for any
 */
public record UrlPattern(String text, String scheme, String host, int port, PathPattern path) {
    private static final Pattern ITEM = Pattern.compile(
            "(?i)((?:[a-z]++[ |]++)*+)(?:(https?)://)?((?:\\*\\.)?[\\w.-]+|\\[[\\da-f:.]+])(?::(\\d{1,5}))?(/[^ ?#]*)?");

    public static List<UrlPattern> parseAll(String list) {
        return Text.items(list).stream().map(UrlPattern::parse).toList();
    }

    private static UrlPattern parse(String text) {
        Matcher item = ITEM.matcher(text);
        if (!item.matches()) {
            throw new IllegalArgumentException(
                    "expected a host and a path, with no query or password, such as \"https://api.partner.example/v1/*\"");
        }
        String path = requireNonNullElse(item.group(5), "").replaceFirst("/\\**$", "");
        return new UrlPattern(
                text,
                Text.lower(requireNonNullElse(item.group(2), "")),
                Text.lower(item.group(3)),
                item.group(4) == null ? -1 : Integer.parseInt(item.group(4)),
                PathPattern.parseAll(item.group(1) + path + (path.matches(".*/\\*\\.[\\w-]+") ? "" : "/*"))
                        .get(0));
    }

    /** The host of a URL, also of one that {@code URI} finds none in, such as {@code my_service}. */
    public static String hostOf(URI url) {
        return Text.lower(requireNonNullElse(url.getRawAuthority(), "").replaceAll("^.*@|\\.?(?::\\d*)?$", ""));
    }

    public boolean matches(String method, URI url) {
        String named = hostOf(url);
        if (!(host.startsWith("*") ? named.endsWith(host.substring(1)) : named.equals(host))) {
            return false;
        }
        int usual = "https".equalsIgnoreCase(url.getScheme()) ? 443 : 80;
        String stated = url.getRawAuthority().replaceFirst("^.*?(?::(\\d{1,5}))?$", "$1");
        int used = stated.isEmpty() ? usual : Integer.parseInt(stated);
        return (scheme.isEmpty() || scheme.equalsIgnoreCase(url.getScheme()))
                && (port < 0 ? scheme.isEmpty() || used == usual : used == port)
                && path.matches(
                        method.toUpperCase(Locale.ROOT), RawPaths.segments(requireNonNullElse(url.getRawPath(), "")));
    }
}
