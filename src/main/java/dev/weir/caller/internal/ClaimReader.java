package dev.weir.caller.internal;

import java.security.Principal;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Reads the claims of one kind of verified token. A framework's adapter lists its own for {@code ServiceLoader}. */
public interface ClaimReader {
    /** Those whose kind of token this application can have. */
    List<ClaimReader> ALL = ServiceLoader.load(ClaimReader.class, ClaimReader.class.getClassLoader()).stream()
            .map(ServiceLoader.Provider::get)
            .filter(ClaimReader::isUsable)
            .toList();

    /** Whether the classes of its tokens are there. */
    boolean isUsable();

    @Nullable
    String read(Principal user, String name);
}
