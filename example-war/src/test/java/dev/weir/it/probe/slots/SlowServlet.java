package dev.weir.it.probe.slots;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Each way in which a servlet can answer, or fail to. */
@WebServlet(urlPatterns = "/servlet/*", asyncSupported = true)
public class SlowServlet extends HttpServlet {
    static final ExecutorService POOL = Executors.newCachedThreadPool();

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String folder = request.getHeader("X-Folder");
        int millis = request.getIntHeader("X-Millis");
        switch (request.getPathInfo()) {
            case "/sized" -> {
                String count = Running.work(folder, millis);
                response.setContentLength(count.length());
                response.getWriter().print(count);
                response.flushBuffer();
            }
            case "/async" ->
                later(request, context -> {
                    String count = Running.work(folder, millis);
                    context.getResponse().getWriter().print(count);
                    context.complete();
                });
            // Not from another thread: Payara, with or without Weir, now and then loses such a dispatch.
            case "/dispatch" -> request.startAsync().dispatch("/servlet/plain");
            case "/throw" -> throw new IllegalStateException("a servlet's own fault");
            case "/timeout" -> request.startAsync().setTimeout(100);
            case "/quiet" -> later(request, context -> context.getResponse().flushBuffer());
            case "/endless" ->
                later(request, context -> {
                    while (!Thread.currentThread().isInterrupted()) {
                        context.getResponse().getOutputStream().write(new byte[1000]);
                        context.getResponse().flushBuffer();
                        Running.pause(10);
                    }
                });
            case "/tokens" -> {
                response.getWriter().print("ran");
                request.setAttribute("tokens", request.getParameter("tokens"));
            }
            default -> response.getWriter().print(Running.work(folder, millis));
        }
    }

    private interface Task {
        void run(AsyncContext context) throws IOException;
    }

    private static void later(HttpServletRequest request, Task task) {
        AsyncContext context = request.startAsync();
        context.setTimeout(0);
        POOL.execute(() -> {
            try {
                task.run(context);
            } catch (IOException clientIsGone) {
                // As many applications do, this one forgets to complete the request.
            }
        });
    }

    @Override
    public void destroy() {
        POOL.shutdownNow();
    }
}
