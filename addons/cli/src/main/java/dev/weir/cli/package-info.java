/** The commands {@code weir check} and {@code weir replay}. Nothing here is API. */
@NullMarked
package dev.weir.cli;

import org.jspecify.annotations.NullMarked;
