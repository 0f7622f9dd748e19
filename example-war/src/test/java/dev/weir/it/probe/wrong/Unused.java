package dev.weir.it.probe.wrong;

import dev.weir.cdi.RateLimited;

public interface Unused {
    @RateLimited(rate = "1/h")
    void never();
}
