package dev.weir.caller.internal;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.json.Json;
import jakarta.json.JsonValue;
import java.lang.reflect.Proxy;
import java.security.Principal;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.junit.jupiter.api.Test;

class JwtClaimsTest {
    @Test
    void aClaimIsTheSameTextInEachFormThatServersGiveIt() {
        Map<String, Object> claims = Map.of(
                "plain",
                "acme",
                "json",
                Json.createValue("acme"),
                "number",
                Json.createValue(7),
                "null",
                JsonValue.NULL);
        Principal token = (Principal) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {JsonWebToken.class},
                (self, method, arguments) -> claims.get((String) arguments[0]));
        assertThat(Stream.of("plain", "json", "number", "null", "absent")
                        .map(name -> new JwtClaims().read(token, name)))
                .containsExactly("acme", "acme", "7", null, null);
        assertThat(new JwtClaims().read(() -> "no token", "plain")).isNull();
    }
}
