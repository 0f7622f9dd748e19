package org.springframework.samples.weir;

import dev.weir.cdi.RateLimited;

/** A bean of an application whose package begins as Spring's own do. */
public class Vets {
    @RateLimited(rate = "0/h", key = "global")
    public void list() {}
}
