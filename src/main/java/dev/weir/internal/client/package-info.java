/** Calls to someone else's API: their permits, and the pauses that its answers ask for. */
@NullMarked
package dev.weir.internal.client;

import org.jspecify.annotations.NullMarked;
