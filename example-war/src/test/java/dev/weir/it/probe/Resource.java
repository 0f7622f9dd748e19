package dev.weir.it.probe;

import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

@Path("/")
@Produces("text/plain;charset=UTF-8")
@RequestScoped
public class Resource {
    @Inject
    Service service;

    @Inject
    SessionBean session;

    @GET
    @Path("login")
    public String login() {
        return "ran";
    }

    @GET
    @Path("bean")
    public String bean() {
        return service.once();
    }

    @GET
    @Path("ejb")
    public String ejb() {
        return session.call();
    }

    @GET
    @Path("repeated")
    @RateLimited(rate = "5/h", key = "case")
    @RateLimited(rate = "1/h", key = "case")
    public String repeated() {
        return "ran";
    }

    @GET
    @Path("stage")
    @RateLimited(rate = "1/h", key = "case")
    public CompletionStage<String> stage() {
        return CompletableFuture.completedFuture("ran");
    }

    @GET
    @Path("bulk")
    @RateLimited(value = "bulk", costFrom = "arg:0")
    public String bulk(@QueryParam("items") String items) {
        return "ran";
    }

    @POST
    @Path("form")
    public String form(@FormParam("note") String note) {
        return note;
    }

    @POST
    @Path("annotated-form")
    @RateLimited(rate = "1/h", key = "param:username")
    public String annotatedForm(@FormParam("note") String note) {
        return note;
    }
}
