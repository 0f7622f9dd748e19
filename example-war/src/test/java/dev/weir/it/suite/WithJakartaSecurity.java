package dev.weir.it.suite;

import dev.weir.it.Wars;
import dev.weir.it.probe.signin.Mechanisms;
import dev.weir.it.probe.signin.Passwords;
import java.net.URL;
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

    /** A nested class would bring its siblings along, and an application can have only one mechanism. */
    static WebArchive with(String name, Class<?> mechanism, String settings) {
        WebArchive war = Wars.withBeans(
                Wars.plain(name, "ratelimit.strict=true\nratelimit.trusted-proxies=loopback\n" + settings)
                        .addClasses(Passwords.class, Mechanisms.class));
        Stream.of(Mechanisms.Form.class, Mechanisms.Basic.class, Mechanisms.Json.class)
                .filter(other -> other != mechanism)
                .forEach(
                        other -> war.delete("WEB-INF/classes/" + other.getName().replace('.', '/') + ".class"));
        return war;
    }
}
