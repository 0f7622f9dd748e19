package dev.weir.stacks.app;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.GrantedAuthority;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.oauth2.core.DefaultOAuth2AuthenticatedPrincipal;
import org.springframework.stereotype.Component;

/** Takes the password "right" for any name. A user has the role and the tenant that its name begins with. */
@Component
class Passwords {
    private final Map<String, Integer> checks = new ConcurrentHashMap<>();

    int checksOf(String user) {
        return checks.getOrDefault(user, 0);
    }

    Authentication check(Authentication tried) {
        checks.merge(tried.getName(), 1, Integer::sum);
        if (!"right".equals(tried.getCredentials())) {
            throw new BadCredentialsException("wrong");
        }
        String group = tried.getName().split("-", 2)[0];
        List<GrantedAuthority> roles = AuthorityUtils.createAuthorityList("ROLE_" + group);
        return UsernamePasswordAuthenticationToken.authenticated(
                new DefaultOAuth2AuthenticatedPrincipal(tried.getName(), Map.of("tenant", group), roles), "", roles);
    }
}
