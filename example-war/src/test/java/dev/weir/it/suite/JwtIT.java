package dev.weir.it.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.it.probe.jwt.TokenApi;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import java.net.URL;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** Keys and plans from the claims of tokens that the server itself verifies. */
class JwtIT extends ServerTest {
    private static final KeyPair KEYS =
            Local.io(() -> KeyPairGenerator.getInstance("RSA").generateKeyPair());

    @ArquillianResource
    URL url;

    @Deployment(testable = false)
    static WebArchive war() {
        return Wars.withBeans(Wars.plain("jwt", """
                mp.jwt.verify.issuer=issuer
                mp.jwt.verify.publickey=%s
                ratelimit.policy.api.paths=/api/filtered
                ratelimit.policy.api.key=claim:org
                ratelimit.policy.api.plan=claim:plan
                ratelimit.policy.api.rate=1/h
                ratelimit.policy.api.rate.pro=3/h
                """.formatted(Base64.getEncoder()
                        .encodeToString(KEYS.getPublic().getEncoded())))
                .addClass(TokenApi.class));
    }

    private Http bearer(String user, String org, String plan) {
        long now = Instant.now().getEpochSecond();
        String claims = """
                {"iss":"issuer","jti":"%1$s","sub":"%1$s","upn":"%1$s","groups":["user"],"iat":%2$d,"exp":%3$d,
                 "org":"%4$s","department":"%4$s","plan":"%5$s"}""".formatted(user, now - 5, now + 600, org, plan);
        String signed =
                encode("{\"alg\":\"RS256\",\"typ\":\"JWT\"}".getBytes(UTF_8)) + "." + encode(claims.getBytes(UTF_8));
        return Local.io(() -> {
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initSign(KEYS.getPrivate());
            signature.update(signed.getBytes(UTF_8));
            return Wars.client(url).with("Authorization", "Bearer " + signed + "." + encode(signature.sign()));
        });
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    @Test
    void theFilterAndTheAnnotationCountByClaim() {
        for (String path : List.of("/api/filtered", "/api/annotated")) {
            assertThat(Stream.of(bearer("a", "acme", "free"), bearer("b", "acme", "free"), bearer("c", "other", "free"))
                            .map(http -> http.get(path).status()))
                    .as(path)
                    .containsExactly(200, 429, 200);
        }
        assertThat(bearer("a", "acme", "pro").statuses("/api/filtered", 3)).containsExactly(200, 200, 429);
    }
}
