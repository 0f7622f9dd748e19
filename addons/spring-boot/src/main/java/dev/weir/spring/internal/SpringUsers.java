package dev.weir.spring.internal;

import java.security.Principal;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.core.Authentication;

/** Reads Spring Security's user. Loaded only where that is present. */
final class SpringUsers {
    private SpringUsers() {}

    static boolean isAnonymous(Principal user) {
        return user instanceof AnonymousAuthenticationToken;
    }

    static boolean hasRole(@Nullable Principal user, String role) {
        String authority = role.startsWith("ROLE_") ? role : "ROLE_" + role;
        return user instanceof Authentication signedIn
                && signedIn.getAuthorities().stream().anyMatch(held -> authority.equals(held.getAuthority()));
    }
}
