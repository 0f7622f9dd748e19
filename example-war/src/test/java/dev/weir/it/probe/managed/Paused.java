package dev.weir.it.probe.managed;

import dev.weir.rest.RateLimitFeature;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.client.Client;
import jakarta.ws.rs.client.ClientBuilder;
import java.io.IOException;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.eclipse.microprofile.rest.client.inject.RestClient;

/** Calls a partner, which is this same servlet and always says stop, through clients that have no annotation. */
@WebServlet({"/paused/*", "/stop/*"})
public class Paused extends HttpServlet {
    @Dependent
    @RegisterRestClient(configKey = "stop")
    public interface Partner {
        @GET
        @Path("stop/injected")
        String fetch();
    }

    @Inject
    @RestClient
    Instance<Partner> injected;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (request.getServletPath().equals("/stop")) {
            response.setStatus(429);
            response.setHeader("Retry-After", "120");
            return;
        }
        String base = "http://127.0.0.1:" + request.getLocalPort() + request.getContextPath();
        System.setProperty("stop/mp-rest/url", base);
        try (Client client = ClientBuilder.newClient().register(RateLimitFeature.class)) {
            response.getWriter()
                    .print(
                            request.getPathInfo().equals("/injected")
                                    ? injected.get().fetch()
                                    : client.target(base + "/stop/built")
                                            .request()
                                            .get(String.class));
        } catch (WebApplicationException answered) {
            response.getWriter()
                    .print("the partner said " + answered.getResponse().getStatus());
        }
    }
}
