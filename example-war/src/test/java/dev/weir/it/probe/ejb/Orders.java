package dev.weir.it.probe.ejb;

import dev.weir.Decision;
import dev.weir.RateLimiter;
import dev.weir.cdi.RateLimited;
import jakarta.annotation.Resource;
import jakarta.ejb.Stateless;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;

/** An EJB that does work in a transaction and then calls a limited bean. It notes how each transaction ended. */
@Stateless
public class Orders {
    private static final List<String> ENDS = new CopyOnWriteArrayList<>();

    @ApplicationScoped
    public static class Mailer {
        @RateLimited(rate = "1/h", costFrom = "arg:0")
        public void send(int mails) {}
    }

    @WebServlet("/orders/*")
    public static class Servlet extends HttpServlet {
        @Inject
        Orders orders;

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            if (request.getParameter("cancelled") != null) {
                response.getWriter().print(orders.placeAndCancel());
                return;
            }
            if (request.getParameter("mails") != null) {
                orders.place(Integer.parseInt(request.getParameter("mails")));
            }
            response.getWriter().print(ENDS);
        }
    }

    @Resource
    TransactionSynchronizationRegistry transactions;

    @Inject
    Mailer mailer;

    @Inject
    RateLimiter limiter;

    @Resource
    DataSource database;

    public String placeAndCancel() {
        try (Connection joined = database.getConnection();
                Statement work = joined.createStatement()) {
            work.execute("SELECT 1");
            Decision decision = limiter.tryAcquire("cancelled", "ana");
            transactions.setRollbackOnly();
            return (decision.allowed() ? "admitted" : "refused")
                    + (decision.degraded() ? " by the node" : " by the store");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public void place(int mails) {
        transactions.registerInterposedSynchronization(new Synchronization() {
            @Override
            public void beforeCompletion() {}

            @Override
            public void afterCompletion(int status) {
                ENDS.add(status == Status.STATUS_COMMITTED ? "committed" : "rolled back");
            }
        });
        mailer.send(mails);
    }
}
