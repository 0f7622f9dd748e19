package dev.weir.it.probe.signin;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Checks passwords as slowly as a real hash does, and tells how many it has checked. */
@WebServlet("/checks")
public class Passwords extends HttpServlet {
    private static final Map<String, AtomicInteger> CHECKS = new ConcurrentHashMap<>();

    public static boolean check(String user, String password) {
        CHECKS.computeIfAbsent(String.valueOf(user), unused -> new AtomicInteger())
                .incrementAndGet();
        LockSupport.parkNanos(30_000_000);
        return "right".equals(password);
    }

    /** A field of a flat JSON object. */
    public static String field(String name, String json) {
        return json.replaceFirst("(?s).*\"" + name + "\":\"([^\"]*)\".*", "$1");
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.getWriter().print(CHECKS.getOrDefault(request.getParameter("user"), new AtomicInteger()));
    }
}
