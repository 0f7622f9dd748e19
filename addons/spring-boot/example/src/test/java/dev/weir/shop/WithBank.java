package dev.weir.shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.asyncDispatch;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.web.servlet.AutoConfigureMockMvc;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.MvcResult;
import org.springframework.test.web.servlet.RequestBuilder;

/** The whole shop, behind MockMvc, with a bank of the test's own. */
@SpringBootTest
@AutoConfigureMockMvc
abstract class WithBank {
    @Autowired
    MockMvc mvc;

    @DynamicPropertySource
    static void startBank(DynamicPropertyRegistry settings) throws IOException {
        HttpServer bank = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        bank.createContext("/rates", exchange -> {
            exchange.sendResponseHeaders(200, 4);
            exchange.getResponseBody().write("1.08".getBytes(UTF_8));
            exchange.close();
        });
        bank.start();
        settings.add(
                "shop.bank-url", () -> "http://127.0.0.1:" + bank.getAddress().getPort());
    }

    MockHttpServletResponse answerTo(RequestBuilder request) throws Exception {
        MvcResult result = mvc.perform(request).andReturn();
        return (result.getRequest().isAsyncStarted()
                        ? mvc.perform(asyncDispatch(result)).andReturn()
                        : result)
                .getResponse();
    }
}
