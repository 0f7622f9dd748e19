package dev.weir.runtime.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.config.internal.AnnotatedPolicy;
import dev.weir.config.internal.Sources;
import dev.weir.internal.support.Resources;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Weir} of the web application that loaded this class. Containers start CDI, listeners and filters in any
 * order, so the first adapter to {@link #join} starts it, and stops it again when it leaves.
 */
public final class Application {
    /** Then the starter runs Weir, also in a WAR, and what a container would start stands down. */
    public static final boolean HAS_SPRING_STARTER = Resources.hasClass("dev.weir.spring.internal.PolicyProperties");

    public static final boolean HAS_QUARKUS_EXTENSION = Resources.hasClass("dev.weir.quarkus.internal.QuarkusWeir");

    /** Whether an add-on starts Weir, and puts it before the requests. */
    public static final boolean IS_RUN_BY_ADDON = HAS_SPRING_STARTER || HAS_QUARKUS_EXTENSION;

    private static volatile @Nullable Weir running;

    /** An adapter's hold on the engine. */
    public record Member(Weir weir, boolean started) implements AutoCloseable {
        @Override
        public void close() {
            if (started) {
                leave(weir);
            }
        }
    }

    private Application() {}

    /** Starts the engine unless it runs. Throws, with every problem in one message, if the settings are wrong. */
    public static synchronized Member join(Components components, List<AnnotatedPolicy> annotations) {
        Weir weir = running;
        boolean starts = weir == null;
        if (weir == null) {
            weir = Weir.start(Sources.of(Thread.currentThread().getContextClassLoader()), components, annotations);
            running = weir;
        } else if (!annotations.isEmpty()) {
            weir.settings.declare(annotations);
        }
        return new Member(weir, starts);
    }

    /** Joins as a part of the servlet container, which finds components by {@code ServiceLoader} alone. */
    public static Member join() {
        return join(Components.services(Thread.currentThread().getContextClassLoader()), List.of());
    }

    /**
     * Takes over an engine that an adapter has started. Of several in one class loader, as in tests, others find the
     * first.
     */
    public static synchronized Member adopt(Weir weir) {
        running = requireNonNullElse(running, weir);
        return new Member(weir, true);
    }

    private static synchronized void leave(Weir weir) {
        if (weir.equals(running)) {
            running = null;
        }
        weir.stop();
    }

    public static Optional<Weir> running() {
        return Optional.ofNullable(running);
    }

    public static Weir weir() {
        Weir weir = running;
        if (weir == null) {
            throw new IllegalStateException(
                    "Weir is not running: its application has not finished starting, or has stopped");
        }
        return weir;
    }
}
