package dev.weir.internal.path;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PathIndexTest {
    @ParameterizedTest
    @CsvSource({
        "/api/*, GET /api, true",
        "/api/*, GET /api/a/b, true",
        "/api/*, GET /apis, false",
        "/api/**, GET /api/a/b, true",
        "/*, GET /, true",
        "/, GET /a, false",
        "*.do, GET /a/b.do, true",
        "*.do, GET /a.do/b, false",
        "/a/*.do, GET /b/c.do, false",
        "/login/, GET //login, true",
        "/LOGIN, GET /login, true",
        "post /login, POST /a/../login/., true",
        "POST /login, GET /login, false",
        "GET|PUT /x, HEAD /x, true",
        "/orders/{id}/pdf, GET /orders/7/pdf, true",
        "/orders/{id}/pdf, GET /orders/pdf, false",
        "/a/*/c, GET /a/*/c, true",
        "/caf%C3%A9, GET /café, true"
    })
    void aPatternMatchesAsTheContainerRoutes(String pattern, String request, boolean matches) {
        PathIndex<String> index = new PathIndex<>(true);
        index.add(PathPattern.parseAll(pattern).get(0), pattern);
        List<String> found = new ArrayList<>();
        String[] parts = request.split(" ", 2);
        index.find(parts[0], PathPattern.segments(parts[1]), found::add);
        assertThat(found).hasSize(matches ? 1 : 0);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "api/*",
                "/api*",
                "/a /b",
                "/a;/b",
                "PSOT /login",
                "GET,POST /login",
                "/search?q",
                "/api/* # all",
                "\"/api/*\"",
                "https://example.com/api",
                ",",
                "/100%"
            })
    void aPatternThatWouldMatchNothingIsRefused(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PathPattern.parseAll(text))
                .withMessageContaining("expected such as");
    }
}
