/** Not part of the public API: anything here may change in any release. */
@NullMarked
package dev.weir.rest.internal;

import org.jspecify.annotations.NullMarked;
