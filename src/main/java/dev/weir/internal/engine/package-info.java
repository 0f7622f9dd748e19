/** Decides, waits, settles and reports. Not part of the public API. */
@NullMarked
package dev.weir.internal.engine;

import org.jspecify.annotations.NullMarked;
