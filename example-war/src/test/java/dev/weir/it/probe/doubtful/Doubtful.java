package dev.weir.it.probe.doubtful;

import dev.weir.cdi.RateLimited;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.Vetoed;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

/** Annotations that deploy and limit nothing, or not by the caller. */
public final class Doubtful {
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

    private Doubtful() {}
}
