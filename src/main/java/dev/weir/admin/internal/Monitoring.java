package dev.weir.admin.internal;

import dev.weir.internal.support.Resources;
import dev.weir.internal.support.ThrottledLog;
import dev.weir.runtime.internal.Addon;
import dev.weir.runtime.internal.Weir;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;

/** Publishes an engine's figures for as long as it runs. */
public final class Monitoring implements Addon {
    public Monitoring() {}

    @Override
    public Runnable start(Weir weir) {
        List<Runnable> stops = new ArrayList<>();
        if (weir.settings.fixed().adminRole() != null) {
            stops.add(weir.service(AdminApi.class, AdminApi::new).fleet::leave);
        }
        publish(
                "JMX",
                () -> stops.add(JmxMetrics.register(
                        weir.engine, weir.settings.fixed().store().namespace())));
        if (Resources.hasClass("io.micrometer.core.instrument.MeterRegistry")) {
            publish("Micrometer", () -> stops.add(MicrometerMetrics.register(weir)));
        }
        return () -> stops.forEach(Runnable::run);
    }

    /** Metrics are not worth a failed deployment. */
    private static void publish(String through, Runnable register) {
        try {
            register.run();
        } catch (RuntimeException | LinkageError e) {
            ThrottledLog.LOG.log(Level.WARNING, "Weir's metrics are not published through " + through, e);
        }
    }
}
