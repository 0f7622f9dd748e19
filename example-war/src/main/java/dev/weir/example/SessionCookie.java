package dev.weir.example;

import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.annotation.WebListener;
import java.security.SecureRandom;

/** A browser shares cookies between the ports of one host, so two demos side by side need two names. */
@WebListener
public class SessionCookie implements ServletContextListener {
    @Override
    public void contextInitialized(ServletContextEvent event) {
        event.getServletContext()
                .getSessionCookieConfig()
                .setName("demo" + Integer.toHexString(new SecureRandom().nextInt()));
    }
}
