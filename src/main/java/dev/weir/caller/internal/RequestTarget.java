package dev.weir.caller.internal;

import dev.weir.internal.path.PathPattern;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a request asks for.
 *
 * @param method in upper case
 * @param readings the segments of each path that it may be routed as, the container's own first
 * @param route what the web framework or the container serves it by, if that is known
 */
public record RequestTarget(
        String method,
        List<List<String>> readings,
        @Nullable PathPattern route) {}
