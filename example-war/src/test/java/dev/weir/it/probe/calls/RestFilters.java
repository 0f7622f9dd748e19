package dev.weir.it.probe.calls;

import jakarta.annotation.Priority;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.container.PreMatching;
import jakarta.ws.rs.core.SecurityContext;
import java.net.URI;
import java.security.Principal;
import java.util.Optional;

/** What applications do in Jakarta REST's filters: rewrite a request, sign a user in, and allow an origin. */
public final class RestFilters {
    @PreMatching
    public static class Rewrite implements ContainerRequestFilter {
        @Override
        public void filter(ContainerRequestContext request) {
            Optional.ofNullable(request.getHeaderString("X-HTTP-Method-Override"))
                    .ifPresent(request::setMethod);
            String uri = request.getUriInfo().getRequestUri().toString();
            if (uri.endsWith(".json")) {
                request.setRequestUri(URI.create(uri.replace(".json", "")));
            }
        }
    }

    @Priority(Priorities.AUTHENTICATION)
    public static class SignIn implements ContainerRequestFilter {
        @Override
        public void filter(ContainerRequestContext request) {
            String user = request.getHeaderString("X-Rest-User");
            if (user != null) {
                request.setSecurityContext(new SecurityContext() {
                    @Override
                    public Principal getUserPrincipal() {
                        return () -> user;
                    }

                    @Override
                    public boolean isUserInRole(String role) {
                        return user.startsWith(role);
                    }

                    @Override
                    public boolean isSecure() {
                        return false;
                    }

                    @Override
                    public String getAuthenticationScheme() {
                        return "header";
                    }
                });
            }
        }
    }

    public static class Cors implements ContainerResponseFilter {
        @Override
        public void filter(ContainerRequestContext request, ContainerResponseContext response) {
            response.getHeaders().putSingle("Access-Control-Allow-Origin", "https://shop.example");
            response.getHeaders().putSingle("Access-Control-Expose-Headers", "ETag");
        }
    }

    private RestFilters() {}
}
