package dev.weir.spring.internal;

import dev.weir.caller.internal.ClaimReader;
import dev.weir.internal.support.Resources;
import java.security.Principal;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.Authentication;
import org.springframework.security.oauth2.core.ClaimAccessor;
import org.springframework.security.oauth2.core.OAuth2AuthenticatedPrincipal;

/** Reads the claims of Spring Security's JWT, OpenID Connect user and opaque token. */
public final class SpringClaims implements ClaimReader {
    public SpringClaims() {}

    @Override
    public boolean isUsable() {
        return Resources.hasClass("org.springframework.security.oauth2.core.ClaimAccessor");
    }

    /** An application's converter may put a principal of its own beside the token, which is then the credentials. */
    @Override
    public @Nullable String read(Principal user, String name) {
        if (!(user instanceof Authentication signedIn)) {
            return null;
        }
        return Stream.of(signedIn.getPrincipal(), signedIn.getCredentials(), signedIn.getDetails())
                .map(holder -> claimOf(holder, name))
                .filter(Objects::nonNull)
                .map(Object::toString)
                .findFirst()
                .orElse(null);
    }

    private static @Nullable Object claimOf(@Nullable Object holder, String name) {
        Object claim = holder instanceof ClaimAccessor token
                ? token.getClaims().get(name)
                : holder instanceof OAuth2AuthenticatedPrincipal principal
                        ? principal.getAttributes().get(name)
                        : null;
        // Spring Security makes a list of some claims, such as the audience, and identity providers of many.
        return claim instanceof List<?> list && list.size() == 1 ? list.get(0) : claim;
    }
}
