package dev.weir.internal.path;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoutesTest {
    @ParameterizedTest
    @CsvSource({
        "GET, /api/orders/latest, GET /api/orders/latest",
        "HEAD, /api/orders/7, GET /api/orders/{id}",
        "GET, /api/orders/7/a.pdf, GET /api/orders/{id}/{}",
        "GET, /api/files/a/b/c, GET /api/files/*",
        "BREW, /api/docs/a/b, OTHER /api/docs/*"
    })
    void theMostExactRouteNamesAPath(String method, String path, String name) {
        Routes routes = new Routes();
        Stream.of("/orders/{id: \\d{1,9}}", "/orders/latest", "orders/{id}/{name}.pdf", "/files/{path: .+}")
                .forEach(template -> routes.add(Set.of("GET"), template));
        routes.add(Set.of(), "/docs/{*rest}");

        assertThat(Routes.name(method, routes.find(method, PathPattern.segments(path), 1)))
                .isEqualTo(name);
    }
}
