/** Path patterns and their index. Not part of the public API. */
@NullMarked
package dev.weir.internal.path;

import org.jspecify.annotations.NullMarked;
