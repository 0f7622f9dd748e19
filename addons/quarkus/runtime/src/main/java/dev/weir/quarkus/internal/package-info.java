/** Runs Weir on Quarkus. Users call none of it. */
@NullMarked
package dev.weir.quarkus.internal;

import org.jspecify.annotations.NullMarked;
