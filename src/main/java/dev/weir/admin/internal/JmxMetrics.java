package dev.weir.admin.internal;

import dev.weir.internal.engine.Engine;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.PolicyMetrics;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.support.ThrottledLog;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** The MBean {@code dev.weir:type=RateLimiter,namespace="...",instance=N}. */
final class JmxMetrics implements RateLimiterMXBean {
    private final Engine engine;
    private final StoreHealth health;

    private JmxMetrics(Engine engine) {
        this.engine = engine;
        this.health = engine.backend().health();
    }

    /** Takes the first free instance number, because one server may run several applications. Returns the undoing. */
    static Runnable register(Engine engine, String namespace) {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        for (int instance = 1; ; instance++) {
            try {
                ObjectName name = new ObjectName(
                        "dev.weir:type=RateLimiter,namespace=" + ObjectName.quote(namespace) + ",instance=" + instance);
                server.registerMBean(new JmxMetrics(engine), name);
                return () -> unregister(server, name);
            } catch (InstanceAlreadyExistsException taken) {
                // Try the next number.
            } catch (JMException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    private static void unregister(MBeanServer server, ObjectName name) {
        try {
            server.unregisterMBean(name);
        } catch (JMException e) {
            ThrottledLog.LOG.log(Level.DEBUG, name + " was gone already", e);
        }
    }

    private Map<String, Long> byPolicy(PolicyMetrics.Outcome outcome) {
        return byPolicy(metrics -> metrics.total(outcome));
    }

    private Map<String, Long> byPolicy(ToLongFunction<PolicyMetrics> figure) {
        return engine.policies().stream()
                .collect(Collectors.toMap(CompiledPolicy::name, policy -> figure.applyAsLong(policy.metrics)));
    }

    @Override
    public Map<String, Long> getAllowed() {
        return byPolicy(PolicyMetrics.Outcome.ALLOWED);
    }

    @Override
    public Map<String, Long> getRefused() {
        return byPolicy(PolicyMetrics.Outcome.REFUSED);
    }

    @Override
    public Map<String, Long> getShadowRefused() {
        return byPolicy(PolicyMetrics.Outcome.SHADOW_REFUSED);
    }

    @Override
    public Map<String, Long> getUnavailable() {
        return byPolicy(PolicyMetrics.Outcome.UNAVAILABLE);
    }

    @Override
    public Map<String, Long> getPauses() {
        return byPolicy(metrics -> metrics.pauses.sum());
    }

    @Override
    public Map<String, Long> getSlotsHeld() {
        return byPolicy(metrics -> metrics.slotsHeld.sum());
    }

    @Override
    public Map<String, Long> getSlotsOverdue() {
        return byPolicy(metrics -> metrics.slotsOverdue.sum());
    }

    @Override
    public Map<String, Long> getPermitsOverrun() {
        return byPolicy(metrics -> metrics.permitsOverrun.sum());
    }

    @Override
    public Map<String, Long> getPermitsUnused() {
        return byPolicy(metrics -> metrics.permitsUnused.sum());
    }

    @Override
    public String getStore() {
        return health.kind;
    }

    @Override
    public boolean isStoreUp() {
        return health.isUp();
    }

    @Override
    public long getStoreOutages() {
        return health.outages();
    }

    @Override
    public long getStoreCalls() {
        return health.calls();
    }

    @Override
    public double getStoreCallSeconds() {
        return health.callSeconds();
    }

    @Override
    public long getDegradedDecisions() {
        return health.degraded.sum();
    }

    @Override
    public long getDroppedCallers() {
        return health.droppedCallers.sum();
    }
}
