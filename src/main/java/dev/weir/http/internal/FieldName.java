package dev.weir.http.internal;

import dev.weir.caller.internal.BadCallException;

/**
 * The field that a key asks for.
 *
 * @param strict whether it holds a name that a login may try. A framework may bind that from a field in any case.
 */
public record FieldName(String text, boolean strict) {
    public static final int LONGEST_VALUE = 64 * 1024;

    public boolean is(String name) {
        return strict ? text.equalsIgnoreCase(name) : text.equals(name);
    }

    public void checkLength(long length) {
        if (length > LONGEST_VALUE) {
            throw refusal("is longer than 64 KiB");
        }
    }

    public BadCallException refusal(String fault) {
        return new BadCallException(400, "The parameter " + text + " " + fault + ".");
    }
}
