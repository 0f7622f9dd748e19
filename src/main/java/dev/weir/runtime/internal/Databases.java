package dev.weir.runtime.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;
import static java.util.Objects.requireNonNull;

import dev.weir.internal.store.JdbcSettings;
import dev.weir.internal.support.Text;
import dev.weir.jdbc.internal.Connections;
import java.lang.System.Logger.Level;
import java.util.Optional;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/** Finds the database that the settings name. */
final class Databases {
    private Databases() {}

    static Connections connections(JdbcSettings jdbc, Components components) {
        components.awaitMigrations();
        String name = jdbc.dataSource();
        if (name == null) {
            return Connections.to(requireNonNull(jdbc.url()), jdbc.user(), jdbc.password());
        }
        return Connections.of(components
                .named(DataSource.class, name)
                .or(() -> lookUp(name))
                .or(() -> lookUp("java:comp/env/" + name))
                .orElseThrow(() -> new IllegalArgumentException("ratelimit.jdbc.data-source: " + Text.quote(name)
                        + " is the name of no DataSource. Write a bean's name, such as \"dataSource\", or a JNDI name, such as"
                        + " \"jdbc/shop\" or \"java:jboss/datasources/ShopDS\".")));
    }

    /** A name with another scheme, such as {@code ldap:}, would fetch an object from another machine. */
    @SuppressWarnings("BanJNDI")
    private static Optional<DataSource> lookUp(String name) {
        try {
            return name.matches("java:.*|[^:]*") && InitialContext.doLookup(name) instanceof DataSource found
                    ? Optional.of(found)
                    : Optional.empty();
        } catch (NamingException e) {
            LOG.log(Level.DEBUG, "JNDI has no " + Text.quote(name), e);
            return Optional.empty();
        }
    }
}
