package dev.weir.it.probe.calls;

import dev.weir.RateLimitExceededException;
import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.spi.CDI;
import jakarta.websocket.OnMessage;
import jakarta.websocket.Session;
import jakarta.websocket.server.ServerEndpoint;
import java.security.Principal;

/** The manual's recipe for WebSocket messages. */
@ServerEndpoint("/ws/{room}")
public class Chat {
    @ApplicationScoped
    public static class Messages {
        @RateLimited(rate = "2/h", key = "arg:0")
        public String handle(String sender, String text) {
            return "got " + text;
        }
    }

    private final Messages messages = CDI.current().select(Messages.class).get();

    @OnMessage
    public String onMessage(String text, Session session) {
        Principal user = session.getUserPrincipal();
        try {
            return messages.handle(user == null ? session.getId() : user.getName(), text);
        } catch (RateLimitExceededException refused) {
            return "slow down";
        }
    }
}
