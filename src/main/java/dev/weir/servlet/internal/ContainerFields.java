package dev.weir.servlet.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.weir.caller.internal.BadCallException;
import dev.weir.caller.internal.SentText;
import dev.weir.http.internal.BodyFields;
import dev.weir.http.internal.FieldName;
import dev.weir.internal.support.Text;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The fields of a body that the container parses, which are then just those that the application gets. */
final class ContainerFields implements BodyFields {
    private final List<Map.Entry<String, String>> texts = new ArrayList<>();
    private final List<String> files = new ArrayList<>();

    private ContainerFields() {}

    static ContainerFields ofParameters(HttpServletRequest request) {
        ContainerFields fields = new ContainerFields();
        for (String name : Collections.list(request.getParameterNames())) {
            for (String value : requireNonNullElse(request.getParameterValues(name), new String[0])) {
                fields.texts.add(Map.entry(name, value));
            }
        }
        return fields;
    }

    /** Null if the container does not parse this request's parts, because its servlet has not asked for that. */
    static @Nullable BodyFields ofParts(HttpServletRequest request, @Nullable Charset named) {
        Collection<Part> parts;
        try {
            parts = request.getParts();
        } catch (IllegalStateException | IOException | ServletException e) {
            // Each container has its own words for it, and the same exception for a body beyond its limits.
            if (Text.lower(String.valueOf(e.getMessage()))
                    .matches("(?s).*(multi-?part ?config|multi-part config|not a multi).*")) {
                return null;
            }
            throw new BadCallException(400, "The multipart body is malformed, or larger than the server allows.");
        }
        if (parts.stream().mapToLong(Part::getSize).sum() > BodyFields.LARGEST_BODY) {
            throw BodyFields.tooLarge();
        }
        ContainerFields fields = ofParameters(request);
        for (Part part : parts) {
            if (part.getSubmittedFileName() != null || request.getParameter(part.getName()) == null) {
                fields.files.add(part.getName());
            } else if (hasOtherCharset(part, named)) {
                fields.texts.add(Map.entry(part.getName(), asUtf8(part)));
            }
        }
        return fields;
    }

    /** An application may read such a part's bytes as UTF-8, so the two readings must agree. */
    private static boolean hasOtherCharset(Part part, @Nullable Charset named) {
        return (named != null && !named.equals(UTF_8))
                || Text.lower(requireNonNullElse(part.getContentType(), "")).matches(".*charset *= *\"?+(?!utf-8).*");
    }

    private static String asUtf8(Part part) {
        try (InputStream bytes = part.getInputStream()) {
            return SentText.decode(bytes.readNBytes(FieldName.LONGEST_VALUE), null);
        } catch (IOException e) {
            throw new BadCallException(400, "The body could not be read.");
        }
    }

    @Override
    public List<String> values(FieldName name) {
        if (files.stream().anyMatch(name::is)) {
            throw name.refusal("is a file, and not a text field");
        }
        List<String> values = texts.stream()
                .filter(field -> name.is(field.getKey()))
                .map(Map.Entry::getValue)
                .toList();
        values.forEach(value -> name.checkLength(value.length()));
        return values;
    }
}
