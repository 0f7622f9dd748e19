package dev.weir.it.probe.wrong;

import dev.weir.cdi.RateLimited;

public class NoBean {
    @RateLimited
    public void unprotected() {}
}
