package dev.weir.http.internal;

import dev.weir.caller.internal.BadCallException;
import java.util.List;

/** The fields of a body that has been read. It holds nothing of the container's. */
public interface BodyFields {
    int LARGEST_BODY = 2 * 1024 * 1024;

    BodyFields NONE = name -> List.of();

    /** Throws {@link BadCallException} if the body cannot be parsed. */
    List<String> values(FieldName name);

    static BadCallException tooLarge() {
        return new BadCallException(413, "The body is larger than 2 MiB.");
    }
}
