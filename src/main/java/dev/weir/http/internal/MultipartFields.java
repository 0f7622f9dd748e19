package dev.weir.http.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.weir.caller.internal.BadCallException;
import dev.weir.internal.support.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jvnet.mimepull.MIMEConfig;
import org.jvnet.mimepull.MIMEMessage;
import org.jvnet.mimepull.MIMEParsingException;
import org.jvnet.mimepull.MIMEPart;

/**
 * The text fields of a multipart body that the application parses by itself. Parsers disagree on all but the plain form
 * that browsers send, so where a field holds a login's name, any other is refused.
 */
record MultipartFields(ByteBuffer body, String contentType, Function<byte[], String> decoder) implements BodyFields {
    private static final Pattern BOUNDARY =
            Pattern.compile("(?i);\\s*boundary=(?:\"([^\"\\\\]{1,70})\"|([^\\s;,\"]{1,70}))");
    private static final Pattern DISPOSITION =
            Pattern.compile("(?i)form-data;\\s*name=(?:\"([^\"]*)\"|([^\\s;\"]+))\\s*(;\\s*filename\\*?=.*)?");

    /** Escapes that one parser reads and another does not. */
    private static final Pattern ESCAPE = Pattern.compile("[\\\\%]|=\\?|^\\s|\\s$");

    private static final Pattern SECOND_NAME = Pattern.compile("(?i);\\s*name\\b");
    private static final Pattern START_OF_PART = Pattern.compile("(?i)content-disposition\\s*:");
    private static final int MOST_PARTS = 1000;

    @Override
    public List<String> values(FieldName name) {
        Matcher found = BOUNDARY.matcher(contentType);
        if (!found.find()) {
            throw malformed();
        }
        String boundary = requireNonNullElseGet(found.group(1), () -> found.group(2));
        byte[] bytes = new byte[body.limit()];
        body.get(0, bytes);
        String raw = new String(bytes, ISO_8859_1);
        long parts = Pattern.compile("--" + boundary, Pattern.LITERAL)
                        .matcher(raw)
                        .results()
                        .count()
                - 1;
        if (parts > MOST_PARTS) {
            throw new BadCallException(400, "The multipart body has over " + MOST_PARTS + " parts.");
        }
        if (name.strict()
                && (found.find() || START_OF_PART.matcher(raw).results().count() != parts)) {
            throw malformed();
        }
        MIMEConfig inMemory = new MIMEConfig();
        inMemory.setMemoryThreshold(-1);
        try (MIMEMessage message = new MIMEMessage(new ByteArrayInputStream(bytes), boundary, inMemory)) {
            List<MIMEPart> all = message.getAttachments();
            if (name.strict() && all.size() != parts) {
                throw malformed();
            }
            List<String> values = new ArrayList<>();
            for (MIMEPart part : all) {
                if (holds(part, name)) {
                    values.add(textOf(part, name));
                }
            }
            return values;
        } catch (MIMEParsingException | IOException e) {
            throw malformed();
        }
    }

    private static boolean holds(MIMEPart part, FieldName name) {
        List<String> lines = requireNonNullElse(part.getHeader("Content-Disposition"), List.of());
        Matcher plain = DISPOSITION.matcher(lines.size() == 1 ? lines.get(0).strip() : "");
        String field = plain.matches() ? requireNonNullElseGet(plain.group(1), () -> plain.group(2)) : null;
        if (name.strict()
                && (field == null
                        || ESCAPE.matcher(field).find()
                        || SECOND_NAME
                                .matcher(requireNonNullElse(plain.group(3), ""))
                                .find())) {
            throw malformed();
        }
        if (field == null || !name.is(field)) {
            return false;
        }
        if (plain.group(3) != null) {
            throw name.refusal("is a file, and not a text field");
        }
        return true;
    }

    private String textOf(MIMEPart part, FieldName name) throws IOException {
        if (!requireNonNullElse(part.getHeader("Content-Transfer-Encoding"), List.<String>of()).stream()
                .allMatch(line -> line.strip().matches("(?i)7bit|8bit|binary"))) {
            throw name.refusal("has a transfer encoding");
        }
        byte[] bytes = part.read().readAllBytes();
        name.checkLength(bytes.length);
        String text = decoder.apply(bytes);
        for (String type : requireNonNullElse(part.getHeader("Content-Type"), List.<String>of())) {
            boolean isAscii = text.chars().allMatch(c -> c <= '~');
            if (Text.lower(type)
                    .matches(".*charset *= *\"?+(?!utf-8" + (isAscii ? "|us-ascii|iso-8859-1" : "") + ").*")) {
                throw name.refusal("names a charset other than UTF-8");
            }
        }
        return text;
    }

    private static BadCallException malformed() {
        return new BadCallException(400, "The multipart body is malformed.");
    }
}
