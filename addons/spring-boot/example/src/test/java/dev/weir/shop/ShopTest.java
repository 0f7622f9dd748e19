package dev.weir.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.security.test.web.servlet.request.SecurityMockMvcRequestBuilders.formLogin;
import static org.springframework.security.test.web.servlet.request.SecurityMockMvcRequestPostProcessors.csrf;
import static org.springframework.security.test.web.servlet.request.SecurityMockMvcRequestPostProcessors.jwt;
import static org.springframework.security.test.web.servlet.request.SecurityMockMvcRequestPostProcessors.user;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.options;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.header;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cache.CacheManager;
import org.springframework.cache.caffeine.CaffeineCacheManager;
import org.springframework.context.ApplicationContext;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.test.web.servlet.RequestBuilder;
import org.springframework.util.ClassUtils;

/**
 * The shop's own tests, which know nothing of Weir. The build runs them without the starter, with it and no limits, and with
 * {@code ratelimit.enabled=false}, and then compares what they have written down.
 */
class ShopTest extends WithBank {
    private static final Set<String> SEEN = new TreeSet<>();

    @Autowired
    ApplicationContext context;

    @AfterAll
    static void writeDown() throws IOException {
        Files.write(Path.of("target/seen-" + System.getProperty("way", "by-hand") + ".txt"), SEEN);
    }

    /** Sends a request more often than any limit would allow. */
    private MockHttpServletResponse often(String name, RequestBuilder request) throws Exception {
        MockHttpServletResponse last = null;
        for (int i = 0; i < 12; i++) {
            MockHttpServletResponse response = answerTo(request);
            SEEN.add(name + ": " + response.getStatus() + " "
                    + response.getHeaderNames().stream()
                            .map(header -> header + "=" + response.getHeaders(header))
                            .toList()
                    + " " + response.getContentAsString());
            last = response;
        }
        return last;
    }

    @Test
    void anyoneCanBrowse() throws Exception {
        assertThat(often("products", get("/products").header("Origin", "https://shop.example"))
                        .getContentAsString())
                .contains("Kettle", "Teapot");
        assertThat(often("search", get("/products/search?text=pot")).getContentAsString())
                .contains("Teapot")
                .doesNotContain("Kettle");
        assertThat(often(
                                "preflight",
                                options("/products")
                                        .header("Origin", "https://other.example")
                                        .header("Access-Control-Request-Method", "GET"))
                        .getStatus())
                .isEqualTo(403);
        assertThat(often("missing", get("/nothing")).getStatus()).isEqualTo(404);
    }

    @Test
    void customersSignInWithAForm() throws Exception {
        assertThat(often("wrong", formLogin().user("alice").password("guess")).getRedirectedUrl())
                .endsWith("/login?error");
        assertThat(often("right", formLogin().user("alice").password("demo")).getRedirectedUrl())
                .isEqualTo("/");
        assertThat(often("receipt", post("/api/receipts").with(user("alice")).with(csrf()))
                        .getStatus())
                .isEqualTo(200);
    }

    @Test
    void partnersNeedAToken() throws Exception {
        assertThat(often("orders", get("/api/orders").with(jwt())).getContentAsString())
                .contains("an order of user");
        assertThat(often("bad token", get("/api/orders").header("Authorization", "Bearer x"))
                        .getStatus())
                .isEqualTo(401);
        assertThat(often("rate", get("/api/rates/usd").with(jwt())).getContentAsString())
                .isEqualTo("1.08");
    }

    @Test
    void itIsHealthyAndCachesInCaffeine() throws Exception {
        assertThat(often("health", get("/actuator/health")).getContentAsString())
                .contains("UP");
        assertThat(context.getBean(CacheManager.class)).isInstanceOf(CaffeineCacheManager.class);
        for (String name : context.getBeanDefinitionNames()) {
            Class<?> type = context.getType(name);
            SEEN.add("bean " + name + ": "
                    + (type == null || Proxy.isProxyClass(type)
                            ? ""
                            : ClassUtils.getUserClass(type).getName().replaceFirst("\\$\\$Lambda.*", "")));
        }
    }
}
