/** Text, durations, JSON, threads and the log. Not part of the public API. */
@NullMarked
package dev.weir.internal.support;

import org.jspecify.annotations.NullMarked;
