/** The store for a fleet. */
@NullMarked
package dev.weir.redis;

import org.jspecify.annotations.NullMarked;
