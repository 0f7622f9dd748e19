/** A checked policy, and its rates in the stores' units. Not part of the public API. */
@NullMarked
package dev.weir.internal.policy;

import org.jspecify.annotations.NullMarked;
