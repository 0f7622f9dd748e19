/** The contract of a store, and what any remote store needs around it. Not part of the public API. */
@NullMarked
package dev.weir.internal.store;

import org.jspecify.annotations.NullMarked;
