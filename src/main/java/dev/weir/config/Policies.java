package dev.weir.config;

import static dev.weir.internal.support.ThrottledLog.LOG;

import dev.weir.Policy;
import dev.weir.caller.KeyResolver;
import dev.weir.config.internal.PolicySettings;
import dev.weir.config.internal.Settings;
import dev.weir.config.internal.SettingsReader;
import dev.weir.config.internal.Sources;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.Warnings;
import java.lang.System.Logger.Level;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The policies of a settings file, read and checked as at deployment. For tests, and for programs with no container.
 *
 * <pre>{@code
 * RateLimiter limiter = RateLimiter.builder(InMemoryStore.create(clock))
 *         .policies(Policies.from(properties))
 *         .build();
 * }</pre>
 */
public final class Policies implements Iterable<Policy> {
    private final Map<String, Policy> byId = new LinkedHashMap<>();

    private Policies(Settings settings) {
        settings.policies().forEach(policy -> byId.put(policy.definition().id(), Policy.of(policy.definition())));
    }

    /**
     * Reads the properties whose names begin with {@code ratelimit.}. It sees no annotations, so a policy
     * that has no rate here is checked and then left out. Warnings are logged.
     *
     * @param properties the settings
     * @param resolvers the key resolvers that the settings name, besides those listed for {@code ServiceLoader}
     * @return the policies
     * @throws IllegalArgumentException with one message that lists every wrong setting; with
     *     {@code ratelimit.strict}, also for a warning
     */
    public static Policies from(Properties properties, KeyResolver... resolvers) {
        Set<String> names = Stream.concat(
                        Stream.of(resolvers),
                        ServiceLoader.load(KeyResolver.class).stream().map(ServiceLoader.Provider::get))
                .map(resolver -> Text.canonical(resolver.name()))
                .collect(Collectors.toSet());
        Settings settings = SettingsReader.readWithoutAnnotations(
                        Sources.of(properties).entries(), names, Policies::logLeftOut)
                .checked();
        if (settings.fixed().strict()) {
            Warnings.refuse(settings.warnings());
        }
        settings.warnings().forEach(new Warnings()::add);
        return new Policies(settings);
    }

    private static void logLeftOut(PolicySettings policy) {
        LOG.log(
                Level.WARNING,
                "Weir: policy " + Text.quote(policy.definition().name())
                        + " has no rate in these settings, and is left out. A deployment"
                        + " takes the rate from @RateLimited; to use the policy here, add its rate.");
    }

    /**
     * {@return the policy of a name, if there is one}
     *
     * @param name compared ignoring case and punctuation
     */
    public Optional<Policy> find(String name) {
        return Optional.ofNullable(byId.get(Text.canonical(name)));
    }

    @Override
    public Iterator<Policy> iterator() {
        return Collections.unmodifiableCollection(byId.values()).iterator();
    }
}
