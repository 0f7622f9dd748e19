package dev.weir.internal.path;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UrlPatternTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
        https://api.partner.example/v1/*, GET https://API.partner.example:443/v1/a?b, true
        https://api.partner.example/v1/*, GET https://api.partner.example/v10, false
        https://api.partner.example/v1/*, GET https://api.partner.example:8443/v1/a, false
        https://api.partner.example/v1/*, GET http://api.partner.example/v1/a, false
        https://api.partner.example/v1/*, GET https://api.partner.example.evil.example/v1/a, false
        https://api.partner.example/v1/*, GET https://api.partner.example@other.example/v1/a, false
        https://api.partner.example, POST https://me:pw@api.partner.example./x, true
        https://api.partner.example/v1, GET https://api.partner.example/v1/orders/7, true
        api.partner.example, GET http://api.partner.example:8080, true
        https://*.partner.example/*, GET https://eu.partner.example/a, true
        https://*.partner.example/*, GET https://otherpartner.example/a, false
        POST http://my_service:81/orders/{id}/pay, POST http://my_service:81/orders/7/pay, true
        POST http://my_service:81/orders/{id}/pay, GET http://my_service:81/orders/7/pay, false
        http://[::1]:81/*, GET http://[::1]:81/a, true
        """)
    void matches(String pattern, String request, boolean expected) {
        String[] parts = request.split(" ", 2);
        assertThat(UrlPattern.parseAll(pattern).get(0).matches(parts[0], URI.create(parts[1])))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/v1/*", "https://a.example/x?key=1", "https://me:pw@a.example", "ftp://a.example"})
    void refusesWhatIsNoAddressOfAnApi(String pattern) {
        assertThatThrownBy(() -> UrlPattern.parseAll(pattern)).isInstanceOf(IllegalArgumentException.class);
    }
}
