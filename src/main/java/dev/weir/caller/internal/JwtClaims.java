package dev.weir.caller.internal;

import dev.weir.internal.support.Resources;
import jakarta.json.JsonString;
import jakarta.json.JsonValue;
import java.security.Principal;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.jspecify.annotations.Nullable;

/** Reads claims of a token that the server has verified. Loaded only where MicroProfile JWT is present. */
final class JwtClaims {
    private static final boolean HAS_JSON = Resources.hasClass("jakarta.json.JsonValue");

    private JwtClaims() {}

    static @Nullable String read(@Nullable Principal user, String name) {
        Object claim = user instanceof JsonWebToken token ? token.getClaim(name) : null;
        if (HAS_JSON && claim instanceof JsonString text) {
            return text.getString();
        }
        return claim == null || (HAS_JSON && JsonValue.NULL.equals(claim)) ? null : claim.toString();
    }
}
