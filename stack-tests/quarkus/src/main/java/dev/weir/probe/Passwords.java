package dev.weir.probe;

import io.quarkus.security.AuthenticationFailedException;
import io.quarkus.security.identity.AuthenticationRequestContext;
import io.quarkus.security.identity.IdentityProvider;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.identity.request.UsernamePasswordAuthenticationRequest;
import io.quarkus.security.runtime.QuarkusSecurityIdentity;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Takes the password "right" for any name. A user has the role and the tenant that its name begins with. */
@ApplicationScoped
public class Passwords implements IdentityProvider<UsernamePasswordAuthenticationRequest> {
    private final Map<String, Integer> checks = new ConcurrentHashMap<>();

    int checksOf(String user) {
        return checks.getOrDefault(user, 0);
    }

    @Override
    public Class<UsernamePasswordAuthenticationRequest> getRequestType() {
        return UsernamePasswordAuthenticationRequest.class;
    }

    @Override
    public Uni<SecurityIdentity> authenticate(
            UsernamePasswordAuthenticationRequest tried, AuthenticationRequestContext context) {
        return context.runBlocking(() -> {
            checks.merge(tried.getUsername(), 1, Integer::sum);
            if (!new String(tried.getPassword().getPassword()).equals("right")) {
                throw new AuthenticationFailedException();
            }
            String group = tried.getUsername().split("-", 2)[0];
            return QuarkusSecurityIdentity.builder()
                    .setPrincipal(tried::getUsername)
                    .addRole(group)
                    .addAttribute("tenant", group)
                    .build();
        });
    }
}
