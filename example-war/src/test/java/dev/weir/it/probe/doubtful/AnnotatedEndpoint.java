package dev.weir.it.probe.doubtful;

import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.Dependent;
import jakarta.websocket.OnMessage;
import jakarta.websocket.server.ServerEndpoint;

/** Tomcat does not intercept it, and other servers call it outside any request. */
@Dependent
@ServerEndpoint("/annotated")
public class AnnotatedEndpoint {
    @OnMessage
    @RateLimited(rate = "9/h", key = "ip")
    public String onMessage(String text) {
        return text;
    }
}
