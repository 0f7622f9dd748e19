/** The Java API, over the engine. */
@NullMarked
package dev.weir.internal.api;

import org.jspecify.annotations.NullMarked;
