package dev.weir.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.security.test.web.servlet.request.SecurityMockMvcRequestBuilders.formLogin;
import static org.springframework.security.test.web.servlet.request.SecurityMockMvcRequestPostProcessors.csrf;
import static org.springframework.security.test.web.servlet.request.SecurityMockMvcRequestPostProcessors.jwt;
import static org.springframework.security.test.web.servlet.request.SecurityMockMvcRequestPostProcessors.user;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.header;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.test.web.servlet.RequestBuilder;

/** The shop's limits. Each test starts with none of them spent. */
class LimitsTest extends WithBank {

    private List<Integer> statuses(int times, RequestBuilder request) throws Exception {
        List<Integer> statuses = new ArrayList<>();
        while (statuses.size() < times) {
            statuses.add(answerTo(request).getStatus());
        }
        return statuses;
    }

    @Test
    void fiveWrongPasswordsLockAnAccountAndNoOther() throws Exception {
        assertThat(statuses(6, formLogin().user("mallory").password("guess")))
                .containsExactly(302, 302, 302, 302, 302, 429);
        assertThat(statuses(6, formLogin().user("alice").password("demo"))).containsOnly(302);
    }

    @Test
    void aRepositoryAnHttpInterfaceAndAnAsyncMethodAreLimited() throws Exception {
        assertThat(statuses(3, get("/products/search?text=pot"))).containsExactly(200, 200, 429);
        assertThat(statuses(3, get("/api/rates/usd").with(jwt().jwt(token -> token.claim("tenant", "acme")))))
                .containsExactly(200, 200, 429);
        assertThat(statuses(2, post("/api/receipts").with(user("alice")).with(csrf())))
                .containsExactly(200, 429);
    }

    @Test
    void theShopsScriptCanReadARefusalAndAnotherSitesCannot() throws Exception {
        statuses(10, get("/products"));
        mvc.perform(get("/products").header("Origin", "https://shop.example"))
                .andExpect(status().isTooManyRequests())
                .andExpect(header().string("Access-Control-Allow-Origin", "https://shop.example"));
        assertThat(answerTo(get("/products").header("Origin", "https://other.example"))
                        .getHeader("Access-Control-Allow-Origin"))
                .isNull();
    }
}
