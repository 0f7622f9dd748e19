/** Learns how many requests a node can have in progress. It has no I/O and no threads, and is told the time. */
@NullMarked
package dev.weir.internal.overload;

import org.jspecify.annotations.NullMarked;
