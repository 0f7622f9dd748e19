package dev.weir.quarkus.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.cdi.internal.BeanComponents;
import dev.weir.cdi.internal.CdiAnnotations;
import dev.weir.config.internal.Sources;
import dev.weir.method.internal.BeanLimits;
import dev.weir.method.internal.LimitedMethod;
import dev.weir.method.internal.LostAnnotations;
import dev.weir.rest.internal.RestRoutes;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.Weir;
import io.quarkus.runtime.StartupEvent;
import io.vertx.core.Context;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigProvider;

/** Starts and stops Weir with a Quarkus application. */
@Singleton
public class QuarkusWeir {
    /** The build lists there the classes that may have limits, and the REST resources. */
    public static final String LIMITED = "META-INF/weir/limited";

    public static final String RESOURCES = "META-INF/weir/resources";

    private final Map<Class<?>, BeanLimits> beans = new LinkedHashMap<>();
    private final Map<List<Object>, Optional<LimitedMethod>> found = new ConcurrentHashMap<>();
    private final BeanComponents components;
    private final Application.Member member;

    QuarkusWeir(BeanManager manager) {
        listed(LIMITED).forEach(type -> beans.put(type, CdiAnnotations.of(type, QuarkusFramework.INSTANCE)));
        this.components =
                new BeanComponents(manager, List.copyOf(manager.getBeans(Object.class, Any.Literal.INSTANCE))) {
                    @Override
                    public boolean servesOwnRoutes() {
                        return true;
                    }

                    /** An identity's attributes count as claims. */
                    @Override
                    public boolean hasClaims() {
                        return true;
                    }

                    /** Quarkus gives its default data source no name. */
                    @Override
                    public <T> Optional<T> named(Class<T> type, String name) {
                        return super.named(type, name)
                                .or(() -> List.of("default", "<default>", "dataSource")
                                                .contains(name)
                                        ? one(type)
                                        : Optional.empty());
                    }
                };
        Weir weir = Weir.start(
                settings(),
                components,
                beans.values().stream()
                        .flatMap(limits -> limits.policies.stream())
                        .toList());
        this.member = Application.adopt(weir);
        weir.engine.settlements.isEventLoop = Context::isOnEventLoopThread;
        String base = ConfigProvider.getConfig()
                .getOptionalValue("quarkus.rest.path", String.class)
                .orElse("");
        listed(RESOURCES).forEach(type -> RestRoutes.addAll(base, type, weir.routes));
    }

    /** Quarkus has applied its profiles, and read its files. */
    private static Sources settings() {
        Config config = ConfigProvider.getConfig();
        return Sources.of(() -> QuarkusSettings.entries(config), name -> config.getOptionalValue(name, String.class));
    }

    private static List<Class<?>> listed(String resource) {
        ClassLoader application = Thread.currentThread().getContextClassLoader();
        List<Class<?>> classes = new ArrayList<>();
        try (InputStream names = requireNonNull(application.getResourceAsStream(resource), resource)) {
            for (String name : new String(names.readAllBytes(), UTF_8).lines().toList()) {
                classes.add(Class.forName(name, false, application));
            }
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalStateException(resource + " does not fit this build", e);
        }
        return classes;
    }

    Weir weir() {
        return member.weir();
    }

    /** A wrong setting must stop the start, also where no request ever comes. */
    void start(@Observes StartupEvent event) {
        weir().settings
                .checkStart(beans.values().stream()
                        .flatMap(limits -> limits.lost.stream())
                        .toList());
    }

    @PreDestroy
    void stop() {
        member.close();
        components.release();
    }

    /** The target's class is a subclass that Quarkus has generated, or the class of a REST client. */
    Optional<LimitedMethod> limitsOf(Class<?> target, Method method) {
        return found.computeIfAbsent(
                List.of(target, method),
                unused -> Stream.concat(Stream.of(target), LostAnnotations.supertypes(target))
                        .map(beans::get)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .map(limits -> limits.of(method)));
    }
}
