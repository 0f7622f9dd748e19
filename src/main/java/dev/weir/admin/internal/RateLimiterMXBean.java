package dev.weir.admin.internal;

import java.util.Map;

/** This node's figures since it started. Decisions are by policy. */
public interface RateLimiterMXBean {
    Map<String, Long> getAllowed();

    Map<String, Long> getRefused();

    Map<String, Long> getShadowRefused();

    Map<String, Long> getUnavailable();

    Map<String, Long> getPauses();

    Map<String, Long> getSlotsHeld();

    Map<String, Long> getSlotsOverdue();

    Map<String, Long> getPermitsOverrun();

    Map<String, Long> getPermitsUnused();

    String getStore();

    boolean isStoreUp();

    long getStoreOutages();

    long getStoreCalls();

    double getStoreCallSeconds();

    long getDegradedDecisions();

    long getDroppedCallers();
}
