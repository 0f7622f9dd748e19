package dev.weir.internal.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.internal.overload.SimulatedNode.Outcome;
import dev.weir.internal.overload.SimulatedNode.Pool;
import dev.weir.internal.overload.SimulatedNode.Route;
import java.util.LongSummaryStatistics;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each story runs with several seeds, on a server with 200 threads and on one with an event loop. */
@ParameterizedClass
@CsvSource({"1, 200", "2, 200", "3, 200", "4, 1000000", "5, 1000000"})
class ShedderTest {
    private static final double USUAL = 0.020;
    private static final double CAPACITY = 400;

    private final SimulatedNode node;
    private final Pool database = new Pool(8);
    private final Route orders;

    ShedderTest(long seed, int threads) {
        node = new SimulatedNode(seed + Long.getLong("weir.seed", 0), threads);
        orders = new Route("orders", database, at -> node.about(USUAL));
    }

    private void assertNothingIsShedUntil(double end) {
        node.runUntil(end);
        assertThat(node.outcomes).hasSizeGreaterThan(1000);
        assertThat(node.shed(0, end)).isZero();
    }

    private void assertThatItWorks(double from, double to) {
        assertThat(node.servedEachSecond(from, to)).isGreaterThan(0.9 * CAPACITY);
        assertThat(node.p99(from, to)).isLessThan(5 * USUAL);
    }

    private Route varyingAHundredfold() {
        return Route.delay("search", at -> 0.010 * Math.pow(100, node.random.nextDouble()));
    }

    @Test
    void fastAndSlowRoutesWhoseMixChangesAreHealthy() {
        node.send("a", Route.delay("fast", at -> node.about(0.002)), 1000, 0, 40);
        node.send("b", Route.delay("slow", at -> node.about(1.5)), 5, 0, 60);
        node.send("c", Route.delay("slow", at -> node.about(1.5)), 60, 20, 60);
        node.send("d", orders, 250, 0, 60);
        assertNothingIsShedUntil(60);
    }

    @Test
    void aRouteThatVariesAHundredfoldIsHealthyAlsoWhenItsTrafficDoubles() {
        node.send("a", varyingAHundredfold(), 300, 0, 120);
        node.send("b", varyingAHundredfold(), 300, 60, 120);
        assertNothingIsShedUntil(120);
    }

    @Test
    void aLoadTestOfASlowRouteIsHealthy() {
        node.loop(80, varyingAHundredfold(), 0);
        node.loop(80, varyingAHundredfold(), 30);
        assertNothingIsShedUntil(60);
    }

    @Test
    void aColdStartIsHealthy() {
        node.send(
                "a", new Route("orders", new Pool(40), at -> node.about(USUAL * (1 + 30 * Math.exp(-at)))), 200, 0, 30);
        assertNothingIsShedUntil(30);
    }

    @Test
    void aPauseOfTheJvmIsNoOverload() {
        node.send("a", orders, 0.75 * CAPACITY, 0, 60);
        node.pause(20, 0.5);
        node.pause(40, 0.5);
        assertNothingIsShedUntil(60);
    }

    @Test
    void streamsAreNoOverload() {
        node.send("a", orders, 200, 0, 90);
        node.send("b", Route.delay("stream", at -> 1 + 50 * node.random.nextDouble()), 5, 5, 90);
        assertNothingIsShedUntil(90);
    }

    @Test
    void trafficThatDoublesWithinCapacityIsHealthy() {
        node.send("a", orders, 0.42 * CAPACITY, 0, 120);
        node.send("b", orders, 0.42 * CAPACITY, 30, 120);
        assertNothingIsShedUntil(120);
    }

    @Test
    void aFloodOnAWarmNodeIsShedAndSheddingEndsWithIt() {
        node.send("a", orders, 0.6 * CAPACITY, 0, 90);
        node.send("b", orders, 4.4 * CAPACITY, 20, 60);
        node.runUntil(90);
        assertThat(node.servedEachSecond(20, 60)).isGreaterThan(0.9 * CAPACITY);
        assertThatItWorks(30, 60);
        assertThat(node.shed(65, 90)).isZero();
        assertThat(node.shedder.limit()).isZero();
    }

    @Test
    void aFloodFromTheFirstRequestIsStillShedAfterTenMinutes() {
        node.send("a", orders, 5 * CAPACITY, 0, 620);
        node.runUntil(620);
        assertThatItWorks(15, 45);
        assertThatItWorks(590, 620);
    }

    @Test
    void aFloodThatGrowsSlowlyDoesNotBecomeUsual() {
        for (int step = 0; step < 40; step++) {
            node.send("a", orders, 0.04 * CAPACITY, 3 * step, 180);
        }
        node.runUntil(180);
        assertThatItWorks(150, 180);
    }

    @Test
    void aFloodThatIsSpreadOverManyRoutesIsShed() {
        for (int i = 0; i < 20; i++) {
            Route route = new Route("route " + i, database, orders.work());
            node.send("a", route, 10, 0, 60);
            node.send("b", route, 90, 20, 60);
        }
        node.runUntil(60);
        // The first caller keeps half of the node, so the backlog of the first seconds drains at half the speed.
        assertThatItWorks(40, 60);
    }

    @Test
    void aModestCallerAndTheLastClassAreServedAndTheFirstClassGivesWay() {
        node.send("flood", orders, 5 * CAPACITY, 10, 70);
        node.send("modest", orders, 30, 0, 70);
        node.send(() -> "paying", Rank.LAST, orders, 40, 0, 70);
        node.send(() -> "crawler", Rank.FIRST, orders, 30, 0, 70);
        node.runUntil(70);
        assertThat(node.servedShare(10, 70, one -> one.caller().equals("modest")))
                .isGreaterThan(0.99);
        assertThat(node.servedShare(10, 70, one -> one.caller().equals("paying")))
                .isGreaterThan(0.99);
        assertThat(node.servedShare(20, 70, one -> one.caller().equals("crawler")))
                .isLessThan(0.05);
        assertThat(node.shedder.mostShed().get(0).getKey().value()).isEqualTo("flood");
    }

    @Test
    void callersWhoFloodTogetherAreServedAboutEquallyHoweverMuchEachAsks() {
        node.send("warm", orders, 100, 0, 10);
        for (int i = 0; i < 20; i++) {
            node.send("caller " + i, orders, 50 + 5 * i, 10, 70);
        }
        node.runUntil(70);
        LongSummaryStatistics served = node
                .between(20, 70)
                .filter(one -> !one.isShed())
                .collect(Collectors.groupingBy(Outcome::caller, Collectors.counting()))
                .values()
                .stream()
                .mapToLong(count -> count)
                .summaryStatistics();
        assertThat(served.getCount()).isEqualTo(20);
        assertThat((double) served.getMax()).isLessThan(1.25 * (double) served.getMin());
    }

    @Test
    void memoryIsBoundedAmongEndlessCallersAndRoutes() {
        node.send("warm", orders, 100, 0, 10);
        node.send(() -> "caller " + node.random.nextLong(), Rank.NORMAL, orders, 5 * CAPACITY, 10, 60);
        for (int i = 0; i < 3000; i++) {
            node.send("a", Route.delay("route " + i, at -> 0.001), 1, 0, 5);
        }
        node.runUntil(60);
        assertThat(node.shedder.size()).isLessThanOrEqualTo(FairShares.MOST_CALLERS + RouteTable.MOST_ROUTES + 1);
        assertThatItWorks(30, 60);
    }

    @Test
    void aDependencyThatTurnsSlowAndKeepsUpIsTheNewNormal() {
        node.send("a", new Route("orders", new Pool(100), at -> node.about(at < 20 ? USUAL : 10 * USUAL)), 300, 0, 90);
        assertNothingIsShedUntil(90);
    }

    @Test
    void aDependencyThatTurnsSlowAndFallsBehindIsKeptBusyAndOtherRoutesGoOn() {
        node.send("a", new Route("orders", database, at -> node.about(at < 20 ? USUAL : 10 * USUAL)), 250, 0, 120);
        node.send("a", Route.delay("other", at -> node.about(0.005)), 300, 0, 120);
        node.runUntil(120);
        assertThat(node.servedShare(0, 120, one -> one.route().equals("other"))).isGreaterThan(0.999);
        assertThat((double) node.between(60, 120)
                                .filter(one -> one.route().equals("orders") && !one.isShed())
                                .count()
                        / 60)
                .isGreaterThan(0.9 * CAPACITY / 10);
        assertThat(node.p99(60, 120)).isLessThan(5 * 10 * USUAL);
    }

    @Test
    void theHealthyPathsOfOneServletGoOnBesideItsSlowOne() {
        node.naming = path -> new RouteName("/*", path);
        aDependencyThatTurnsSlowAndFallsBehindIsKeptBusyAndOtherRoutesGoOn();
        assertThat(node.shedder.tightRoutes()).containsExactly("orders");
    }

    @Test
    void theMixOfOneServletsPathsCanChange() {
        node.naming = path -> new RouteName("/*", path);
        fastAndSlowRoutesWhoseMixChangesAreHealthy();
    }

    @Test
    void aFloodOfOneServletFromTheFirstRequestIsShed() {
        node.naming = path -> new RouteName("/*", path);
        node.send("flood", orders, 5 * CAPACITY, 0, 60);
        node.runUntil(60);
        assertThatItWorks(30, 60);
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 300, 1_000_000})
    void aFloodCannotHideInPathsThatItMakesUp(int paths) {
        node.naming = unused -> new RouteName("/*", "path " + node.random.nextInt(paths));
        node.send("warm", orders, 100, 0, 10);
        node.send("flood", orders, 5 * CAPACITY, 10, 60);
        node.runUntil(60);
        assertThatItWorks(30, 60);
        assertThat(node.shedder.size()).isLessThanOrEqualTo(2 * RouteTable.MOST_PATHS + 3);
    }

    @Test
    void aSmallDependencyThatTurnsSlowDoesNotTakeEveryThread() {
        Route small = new Route("orders", new Pool(4), at -> node.about(at < 10 ? 0.040 : 0.400));
        node.send("orders", small, 60, 0, 90);
        node.send("other", Route.delay("other", at -> node.about(0.005)), 50, 0, 90);
        node.runUntil(90);
        assertThat(node.servedShare(10, 90, one -> one.route().equals("other"))).isEqualTo(1);
        assertThat(node.p99(60, 90)).isLessThan(5 * 0.400);
        assertThat(node.servedEachSecond(60, 90)).isGreaterThan(50 * 0.95 + 10 * 0.9);
    }

    @Test
    void aFloodOfASmallDependencyFromTheFirstRequestIsFoundInSeconds() {
        Route small = new Route("orders", new Pool(4), at -> node.about(0.040));
        node.send("flood", small, 460, 0, 40);
        node.send("modest", small, 20, 0, 40);
        node.runUntil(40);
        assertThat(node.shed(0, 4)).isPositive();
        assertThat(node.servedEachSecond(10, 40)).isGreaterThan(90);
        assertThat(node.p99(20, 40)).isLessThan(5 * 0.040);
    }

    @Test
    void aLoadTestOfARouteWithEvenlySpreadLatenciesIsHealthy() {
        node.loop(200, Route.delay("search", at -> node.random.nextDouble()), 0);
        assertNothingIsShedUntil(60);
    }

    @Test
    void aDependencyThatTurnsSlowDuringAFloodIsKeptBusy() {
        node.send(
                "a",
                new Route("orders", database, at -> node.about(at < 30 ? USUAL : 10 * USUAL)),
                5 * CAPACITY,
                0,
                120);
        node.runUntil(120);
        assertThat(node.servedEachSecond(60, 120)).isGreaterThan(0.9 * CAPACITY / 10);
    }
}
