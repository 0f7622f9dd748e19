package dev.weir.it.probe.cache;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import javax.cache.Caching;

/** Names the JCache providers that the application would choose its default one from. */
@WebServlet("/providers")
public class CacheProviderList extends HttpServlet {
    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        List<String> names = new ArrayList<>();
        Caching.getCachingProviders()
                .forEach(provider -> names.add(provider.getClass().getName()));
        response.getWriter().print(names);
    }
}
