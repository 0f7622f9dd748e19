package dev.weir.it.suite;

import dev.weir.it.Wars;
import dev.weir.it.probe.signin.Mechanisms;
import dev.weir.it.probe.signin.Passwords;
import java.net.URL;
import java.util.List;
import java.util.stream.Stream;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/**
 * The recipe on a login that a server runs before any filter. Each has a class of its own, because Payara's adapter stops
 * only the last of a class's servers. WildFly wants to know a user who signs in, so two are in its realm.
 */
abstract class WithJakartaSecurity extends ServerTest {
    @ArquillianResource
    URL url;

    /** A nested class would bring its siblings along, so the mechanisms that are not named are taken out. */
    static WebArchive with(String name, String settings, Class<?>... mechanisms) {
        WebArchive war = Wars.withBeans(
                Wars.plain(name, "ratelimit.strict=true\nratelimit.trusted-proxies=loopback\n" + settings)
                        .addClasses(Passwords.class, Mechanisms.class));
        Stream.of(
                        Mechanisms.Form.class,
                        Mechanisms.Basic.class,
                        Mechanisms.Json.class,
                        Mechanisms.Chooser.class,
                        Mechanisms.Redirecting.class)
                .filter(other -> !List.of(mechanisms).contains(other))
                .forEach(
                        other -> war.delete("WEB-INF/classes/" + other.getName().replace('.', '/') + ".class"));
        return war;
    }
}
