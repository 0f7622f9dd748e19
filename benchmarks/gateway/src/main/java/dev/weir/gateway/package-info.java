/** The gateway that the benchmark loads. */
@NullMarked
package dev.weir.gateway;

import org.jspecify.annotations.NullMarked;
