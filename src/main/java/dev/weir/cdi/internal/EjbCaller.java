package dev.weir.cdi.internal;

import dev.weir.caller.internal.Request;
import jakarta.ejb.EJBContext;
import java.security.Principal;
import java.util.Optional;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/**
 * The caller of an EJB that runs outside a request, as an asynchronous one does. Its container takes the signed-in user
 * along, and offers no way to take anything else.
 */
final class EjbCaller implements Request {

    static final Request INSTANCE = new EjbCaller();

    @SuppressWarnings("BanJNDI") // The name is a constant, in the server's own namespace.
    private static Optional<EJBContext> context() {
        try {
            return Optional.ofNullable(InitialContext.<EJBContext>doLookup("java:comp/EJBContext"));
        } catch (NamingException | IllegalStateException notInAnEjb) {
            return Optional.empty();
        }
    }

    @Override
    public @Nullable Principal principal() {
        return context()
                .map(EJBContext::getCallerPrincipal)
                .filter(user -> !"anonymous".equalsIgnoreCase(user.getName()))
                .orElse(null);
    }

    @Override
    public boolean hasRole(String role) {
        return principal() != null && context().orElseThrow().isCallerInRole(role);
    }
}
