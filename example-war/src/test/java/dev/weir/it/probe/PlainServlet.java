package dev.weir.it.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;

/** Needs no CDI. Answers "ran" with the path, after whatever dispatch the path asks for. */
@WebServlet(urlPatterns = "/*", asyncSupported = true)
public class PlainServlet extends HttpServlet {
    private record Fresh(PlainServlet owner) {}

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        String path = request.getDispatcherType() == DispatcherType.INCLUDE
                ? "/included"
                : String.valueOf(request.getPathInfo());
        switch (path) {
            case "/dispatch/forward", "/dispatch/free/forward" ->
                request.getRequestDispatcher("/dispatch/target").forward(request, response);
            case "/dispatch/include" ->
                request.getRequestDispatcher("/dispatch/target").include(request, response);
            case "/dispatch/async" -> request.startAsync().dispatch("/dispatch/target");
            case "/dispatch/error" -> response.sendError(418);
            case "/status/now" -> response.setStatus(Integer.parseInt(request.getParameter("is")));
            case "/status/dispatched" -> request.startAsync().dispatch("/status/now");
            case "/status/later" -> answerLater(request.startAsync(), Integer.parseInt(request.getParameter("is")));
            case "/status/throw" -> throw new ServletException("a failure that a test asked for");
            case "/form/bytes" ->
                response.getOutputStream().write(request.getInputStream().readAllBytes());
            case "/form/async" -> request.startAsync().dispatch("/form/parameters");
            case "/form/parameters", "/form/early" -> {
                request.setCharacterEncoding("UTF-8");
                response.getOutputStream()
                        .write((request.getParameter("note") + " "
                                        + new TreeSet<>(
                                                request.getParameterMap().keySet()))
                                .getBytes(UTF_8));
            }
            case "/property" -> System.setProperty(request.getParameter("name"), request.getParameter("value"));
            case "/record" ->
                response.getWriter()
                        .print(new Fresh(this).equals(new Fresh(this)) + " " + new Fresh(this).hashCode()
                                + new Fresh(this));
            case "/clear" -> System.clearProperty(request.getParameter("name"));
            case "/threads" ->
                response.getWriter()
                        .print(Thread.getAllStackTraces().keySet().stream()
                                .map(Thread::getName)
                                .filter(name -> name.matches("(weir|redisson|globalEventExecutor).*"))
                                .count());
            case "/mbeans" ->
                response.getWriter()
                        .print(ManagementFactory.getPlatformMBeanServer().queryNames(null, null).stream()
                                .filter(name -> name.getDomain().equals("dev.weir"))
                                .count());
            default -> response.getWriter().print("ran " + path);
        }
    }

    private static void answerLater(AsyncContext context, int status) {
        context.start(() -> {
            LockSupport.parkNanos(50_000_000);
            ((HttpServletResponse) context.getResponse()).setStatus(status);
            context.complete();
        });
    }
}
