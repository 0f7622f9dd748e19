/** Who is calling. */
@NullMarked
package dev.weir.caller;

import org.jspecify.annotations.NullMarked;
