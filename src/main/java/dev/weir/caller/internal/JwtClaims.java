package dev.weir.caller.internal;

import dev.weir.internal.support.Resources;
import jakarta.json.JsonString;
import jakarta.json.JsonValue;
import java.security.Principal;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.jspecify.annotations.Nullable;

/** Reads claims of a MicroProfile JWT that the server has verified. */
public final class JwtClaims implements ClaimReader {
    private static final boolean HAS_JSON = Resources.hasClass("jakarta.json.JsonValue");

    public JwtClaims() {}

    @Override
    public boolean isUsable() {
        return Resources.hasClass("org.eclipse.microprofile.jwt.JsonWebToken");
    }

    @Override
    public @Nullable String read(Principal user, String name) {
        Object claim = user instanceof JsonWebToken token ? token.getClaim(name) : null;
        if (HAS_JSON && claim instanceof JsonString text) {
            return text.getString();
        }
        return claim == null || (HAS_JSON && JsonValue.NULL.equals(claim)) ? null : claim.toString();
    }
}
