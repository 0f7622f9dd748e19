package dev.weir.it.probe.managed;

import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.io.IOException;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.eclipse.microprofile.rest.client.inject.RestClient;

/** Calls this same application through a limited Rest Client. */
@WebServlet("/paced")
public class Paced extends HttpServlet {
    @Dependent
    @RegisterRestClient(configKey = "self")
    public interface Self {
        @GET
        @Path("page/plain")
        @RateLimited(rate = "2/h", key = "global")
        String fetch();
    }

    @Inject
    @RestClient
    Instance<Self> client;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        System.setProperty("self/mp-rest/url", "http://127.0.0.1:" + request.getLocalPort() + request.getContextPath());
        String text = client.get().fetch();
        response.getWriter().print(text);
    }
}
