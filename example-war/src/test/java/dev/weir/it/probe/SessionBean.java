package dev.weir.it.probe;

import dev.weir.cdi.RateLimited;
import jakarta.ejb.Stateless;
import jakarta.enterprise.context.Dependent;

/** An EJB where the server has them; on Tomcat a plain bean. */
@Stateless
@Dependent
public class SessionBean {
    @RateLimited(rate = "1/h", key = "case")
    public String call() {
        return "ran";
    }
}
