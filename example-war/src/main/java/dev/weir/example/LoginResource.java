package dev.weir.example;

import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import java.util.Optional;

/** The annotation limits each address here, and the policy {@code account} in the settings limits each account. */
@Path("login")
@Produces("text/plain;charset=UTF-8")
@ApplicationScoped
public class LoginResource {
    @POST
    @RateLimited(value = "login", rate = "5/5min", key = "ip")
    public Response login(@Context HttpServletRequest request) {
        String username = request.getParameter("username");
        if (username == null) {
            return Response.status(400)
                    .entity("Send a form with a username and a password.")
                    .build();
        }
        Optional<DemoUser> user = DemoUser.signIn(username, request.getParameter("password"));
        user.ifPresent(found -> request.getSession().setAttribute(DemoSignIn.USER, found));
        return user.isPresent()
                ? Response.ok("Welcome.").build()
                : Response.status(401).entity("Wrong password.").build();
    }

    @GET
    public String whoAmI(@Context HttpServletRequest request) {
        return request.getSession().getAttribute(DemoSignIn.USER) instanceof DemoUser user ? user.userName() : "";
    }

    @DELETE
    public void signOut(@Context HttpServletRequest request) {
        request.getSession().invalidate();
    }
}
