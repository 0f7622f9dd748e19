/** Limits on bean methods. */
@NullMarked
package dev.weir.cdi;

import org.jspecify.annotations.NullMarked;
