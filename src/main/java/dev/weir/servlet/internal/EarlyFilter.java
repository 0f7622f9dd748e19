package dev.weir.servlet.internal;

import jakarta.servlet.ServletContext;

/**
 * Stands on {@code /*} before the application's filters. It applies the policies of the {@code early} stage, and gives
 * the limited beans that those filters call their caller.
 */
public final class EarlyFilter extends AddedFilter {

    private final boolean handshakesPassWeir;

    public EarlyFilter(boolean handshakesPassWeir) {
        this.handshakesPassWeir = handshakesPassWeir;
    }

    @Override
    FilterCore open(ServletContext context) {
        return FilterCore.openEarly(
                handshakesPassWeir && AutomaticFilter.appliesPaths(context) ? Handshakes.in(context) : null);
    }
}
