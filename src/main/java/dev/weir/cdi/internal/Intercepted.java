package dev.weir.cdi.internal;

import java.util.Set;

/** The bean classes whose annotations the extension has read. */
record Intercepted(Set<Class<?>> classes) {}
