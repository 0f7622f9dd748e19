/** Not part of the public API: anything here may change in any release. */
@NullMarked
package dev.weir.admin.internal;

import org.jspecify.annotations.NullMarked;
