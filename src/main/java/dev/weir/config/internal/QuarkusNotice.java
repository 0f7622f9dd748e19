package dev.weir.config.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;

import dev.weir.internal.support.Resources;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.eclipse.microprofile.config.spi.ConfigSourceProvider;

/** Provides no source. It is the one part of Weir that Quarkus loads by itself, and so the place to speak up there. */
public final class QuarkusNotice implements ConfigSourceProvider {
    private static final AtomicBoolean SAID = new AtomicBoolean();

    public QuarkusNotice() {}

    @Override
    public Iterable<ConfigSource> getConfigSources(ClassLoader loader) {
        if (!Resources.hasClass("io.quarkus.runtime.Quarkus")
                || Resources.hasClass("dev.weir.quarkus.internal.QuarkusWeir")) {
            return List.of();
        }
        if (!Resources.hasClass("jakarta.servlet.Filter") && hasPaths(loader)) {
            throw new IllegalStateException(
                    "On Quarkus, a policy's paths limit nothing without Weir's extension. Depend on dev.weir:weir-quarkus.");
        }
        if (!SAID.getAndSet(true)) {
            LOG.log(
                    Level.WARNING,
                    "Weir: on Quarkus, @RateLimited limits nothing without Weir's extension. Depend on dev.weir:weir-quarkus.");
        }
        return List.of();
    }

    private static boolean hasPaths(ClassLoader loader) {
        SettingsFiles files = new SettingsFiles(loader);
        files.addResource("application.properties", loader);
        return files.merged().stringPropertyNames().stream()
                .flatMap(name -> SettingName.likeliest(name).stream())
                .anyMatch(name -> name.setting().equals("paths"));
    }
}
