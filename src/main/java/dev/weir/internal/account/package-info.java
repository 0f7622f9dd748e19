/** One caller's state under one policy, and the operations on it. No I/O, no threads. Not part of the public API. */
@NullMarked
package dev.weir.internal.account;

import org.jspecify.annotations.NullMarked;
