/** The limits of annotated methods, whichever framework intercepts them. */
@NullMarked
package dev.weir.method.internal;

import org.jspecify.annotations.NullMarked;
