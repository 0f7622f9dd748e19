/** The store for one node. */
@NullMarked
package dev.weir.memory;

import org.jspecify.annotations.NullMarked;
