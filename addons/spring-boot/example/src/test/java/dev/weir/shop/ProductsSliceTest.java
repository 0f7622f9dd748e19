package dev.weir.shop;

import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import dev.weir.spring.TestLimits;
import java.time.Duration;
import org.junit.jupiter.api.RepeatedTest;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.web.servlet.WebMvcTest;
import org.springframework.security.test.context.support.WithMockUser;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.servlet.MockMvc;

/** One controller alone. The policies whose annotation or resolver is elsewhere are off, and no Redis is needed. */
@WebMvcTest(
        controllers = ProductsController.class,
        properties = {
            "ratelimit.redis.url=redis://127.0.0.1:1",
            "ratelimit.policy.receipts.max-concurrent=1",
            "ratelimit.policy.bank.max-wait=1s",
            "ratelimit.policy.contracts.paths=/products",
            "ratelimit.policy.contracts.key=customer",
            "ratelimit.policy.contracts.unknown-caller=deny",
            "ratelimit.policy.contracts.rate=5/month",
            "ratelimit.policy.contracts.notify-at=80%"
        })
@WithMockUser
class ProductsSliceTest {
    @Autowired
    MockMvc mvc;

    @Autowired
    TestLimits limits;

    @MockitoBean
    Catalog catalog;

    private void spendAll() throws Exception {
        for (int i = 0; i < 10; i++) {
            mvc.perform(get("/products")).andExpect(status().isOk());
        }
        mvc.perform(get("/products")).andExpect(status().isTooManyRequests());
    }

    @RepeatedTest(2)
    void limitsApplyAndATestCanResetThemAndMoveTheClock() throws Exception {
        spendAll();
        limits.reset();
        spendAll();
        limits.advance(Duration.ofMinutes(2));
        spendAll();
    }
}
