package dev.weir.shop;

import static org.springframework.security.test.web.servlet.request.SecurityMockMvcRequestPostProcessors.jwt;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import dev.weir.spring.TestLimits;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.web.servlet.AutoConfigureMockMvc;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.ResultActions;

@SpringBootTest
@AutoConfigureMockMvc
class TenantLimitTest {
    @Autowired
    MockMvc mvc;

    @Autowired
    TestLimits limits;

    private ResultActions ordersOf(String tenant) throws Exception {
        return mvc.perform(get("/api/orders").with(jwt().jwt(token -> token.claim("tenant", tenant))));
    }

    @Test
    void eachTenantHasItsOwnLimit() throws Exception {
        for (int i = 0; i < 3; i++) {
            ordersOf("acme").andExpect(status().isOk());
        }
        ordersOf("acme").andExpect(status().isTooManyRequests());
        ordersOf("globex").andExpect(status().isOk());

        limits.advance(Duration.ofMinutes(2));
        ordersOf("acme").andExpect(status().isOk());
    }
}
