package dev.weir.it.probe.doubtful;

import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.Vetoed;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.websocket.OnMessage;
import jakarta.websocket.server.ServerEndpoint;

/** Annotations that deploy and limit nothing, or not by the caller. */
public final class Doubtful {
    public interface Promise {
        @RateLimited(rate = "1/h")
        void promised();
    }

    public interface Unused {
        @RateLimited(rate = "1/h")
        void never();
    }

    public abstract static class Base implements Promise {
        @RateLimited(rate = "1/h")
        public abstract void declared();
    }

    @ApplicationScoped
    public static class Child extends Base {
        @Override
        public void promised() {}

        @Override
        public void declared() {}
    }

    @Vetoed
    public static class Made {
        @RateLimited(rate = "1/h")
        public void call() {}
    }

    @ApplicationScoped
    public static class Maker {
        @Produces
        Made make() {
            return new Made();
        }
    }

    @WebServlet("/made")
    public static class UsesMade extends HttpServlet {
        @Inject
        Made made;

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) {
            made.call();
        }
    }

    @Dependent
    @ServerEndpoint("/annotated")
    public static class Endpoint {
        @OnMessage
        @RateLimited(rate = "9/h", key = "ip")
        public String onMessage(String text) {
            return text;
        }
    }

    private Doubtful() {}
}
