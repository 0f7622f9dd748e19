/** The engine: policies, keys and decisions. It needs no container. */
@NullMarked
package dev.weir;

import org.jspecify.annotations.NullMarked;
