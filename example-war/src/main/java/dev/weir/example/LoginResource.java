package dev.weir.example;

import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The annotation limits each address here, and the policy {@code account} in the settings limits each account. */
@Path("login")
@Produces("text/plain;charset=UTF-8")
@ApplicationScoped
public class LoginResource {
    @POST
    @RateLimited(value = "login", rate = "5/5min", key = "ip")
    public Response login(
            @FormParam("username") @Nullable String username,
            @FormParam("password") @Nullable String password,
            @Context HttpServletRequest request) {
        Optional<DemoUser> user = DemoUser.signIn(username, password);
        user.ifPresent(found -> request.getSession().setAttribute(DemoSignIn.USER, found));
        return user.isPresent()
                ? Response.ok("Welcome.").build()
                : Response.status(401).entity("Wrong password.").build();
    }

    @GET
    public String whoAmI(@Context HttpServletRequest request) {
        return request.getSession().getAttribute(DemoSignIn.USER) instanceof DemoUser user ? user.userName() : "";
    }
}
