package dev.weir.caller.internal;

import java.util.List;

/** A request's parameters, in its query and in its body. */
public interface Params {
    /**
     * Every value of one. Throws {@link BadCallException} if the body cannot be read.
     *
     * @param strict whether that holds for any body. Otherwise a value in the query stands beside such a body, and a body
     *     of a type without fields is left alone.
     */
    List<String> values(String name, boolean strict);
}
