package dev.weir.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A login under the manual's recipe. Its application takes the password "right" for any name, trusts the test as a proxy,
 * and answers {@code /checks?user=NAME} with how many passwords it has checked for that name.
 */
public record Login(Http http, Attempt attempt) {
    private static final AtomicInteger ADDRESSES = new AtomicInteger();

    /** Sends one password. */
    public interface Attempt {
        Http.Answer send(Http client, String user, String password);
    }

    /** The recipe as a policy's settings. */
    public static String recipe(String name, String paths, String key) {
        return Stream.of("paths=" + paths, "key=" + key, "rate=5/15min", "refund-on=2xx, 429", "ban=15min")
                .map(setting -> "ratelimit.policy." + name + "." + setting + "\n")
                .collect(joining());
    }

    public static Login byForm(Http http, String path) {
        return new Login(http, (client, user, password) -> client.form(path, "username", user, "password", password));
    }

    public static Login byMultipart(Http http, String path) {
        return new Login(
                http, (client, user, password) -> client.multipart(path, "username", user, "password", password));
    }

    public static Login byJson(Http http, String path) {
        return new Login(http, (client, user, password) -> client.post(path, "application/json", json(user, password)));
    }

    public static Login byBasic(Http http, String path) {
        return new Login(
                http,
                (client, user, password) -> client.signedIn(user, password).get(path));
    }

    public static String json(String user, String password) {
        return "{\"username\":\"" + user + "\",\"password\":\"" + password + "\"}";
    }

    public static String newUser() {
        return "u" + UUID.randomUUID();
    }

    /** Each try comes from an address of its own. */
    public Http.Answer send(String user, String password) {
        int next = ADDRESSES.incrementAndGet();
        return attempt.send(http.with("X-Forwarded-For", "198.18." + next / 256 + "." + next % 256), user, password);
    }

    public List<Integer> statuses(String user, String password, int times) {
        return IntStream.range(0, times)
                .mapToObj(i -> send(user, password).status())
                .toList();
    }

    public int checks(String user) {
        return Integer.parseInt(http.get("/checks?user=" + user).body());
    }

    /** A name whose five guesses are spent. */
    public String lockedUser() {
        String user = newUser();
        assertThat(statuses(user, "wrong", 5)).doesNotContain(429);
        return user;
    }

    /** What the recipe promises. The two accounts must exist, and be unused. */
    public void assertThatTheRecipeHolds(String regular, String forgetful) {
        String victim = newUser();
        assertThat(Local.race(50, i -> send(victim, "wrong" + i).status()))
                .filteredOn(status -> status == 429)
                .hasSize(45);
        assertThat(checks(victim)).isEqualTo(5);

        String slow = lockedUser();
        assertThat(statuses(slow, "wrong", 20)).containsOnly(429);
        assertThat(send(slow.toUpperCase(Locale.ROOT), "right").header("Retry-After"))
                .isGreaterThan("800")
                .hasSize(3);
        assertThat(checks(slow)).isEqualTo(5);

        int before = checks(regular);
        assertThat(statuses(regular, "right", 7)).allMatch(status -> status < 400);
        assertThat(Local.race(20, i -> send(regular, "right").status())).allMatch(status -> status < 400);
        assertThat(checks(regular)).isEqualTo(before + 27);

        assertThat(statuses(forgetful, "wrong", 4)).doesNotContain(429);
        assertThat(Local.race(2, i -> send(forgetful, "right").status())).allMatch(status -> status < 400);
    }

    public void assertThatTheRecipeHolds() {
        assertThatTheRecipeHolds(newUser(), newUser());
    }
}
