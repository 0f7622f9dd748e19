/** Each caller's usage by day, and what it may lack. */
@NullMarked
package dev.weir.internal.usage;

import org.jspecify.annotations.NullMarked;
