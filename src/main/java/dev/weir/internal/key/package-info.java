/** Key expressions, caller ids and addresses. Not part of the public API. */
@NullMarked
package dev.weir.internal.key;

import org.jspecify.annotations.NullMarked;
