package dev.weir.caller.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Fixtures;
import dev.weir.config.internal.SettingsReader;
import dev.weir.config.internal.Sources;
import dev.weir.internal.overload.RouteName;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.support.Warnings;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OverloadRuleTest {
    @ParameterizedTest
    @CsvSource({
        "/*,     /*,           /Orders/17/items,   GET /*,           GET /orders/{}/items",
        "/*,     /*,           /,                  GET /*,           GET /",
        "/*,     /*,           /a/b/c/d/e,         GET /*,           GET /a/b/c/d",
        "/*,     /*,           /<b>/x y,           GET /*,           GET /{}/{}",
        "/*,     *.jsp,        /shop/cart.jsp,     GET /*.jsp,       GET /shop/cart.jsp",
        "/api/*, /*,           /api/v2/search,     GET /api/*,       GET /api/v2/search",
        "/api/*, ,             /api/search,        GET /api/*,       GET /api/search",
        "/*,     /orders/{id}, /orders/newest,     GET /orders/{id}, "
    })
    void aRouteThatTakesEveryPathBelowItAlsoGivesThePathsShape(
            String paths, String served, String path, String declared, String shape) {
        OverloadSettings settings = SettingsReader.read(
                        Sources.of(Fixtures.settings("overload.paths=" + paths)).entries(), List.of(), Set.of())
                .overload();
        RequestTarget target = new RequestTarget(
                "GET",
                List.of(PathPattern.segments(path)),
                served == null ? null : PathPattern.parseAll(served).get(0));
        assertThat(new OverloadRule(settings, Map.of(), new Warnings()).routeOf(target))
                .isEqualTo(new RouteName(declared, shape));
    }
}
