/** Real servers for the tests and the benchmarks. Everything here listens on loopback only. */
@NullMarked
package dev.weir.testing;

import org.jspecify.annotations.NullMarked;
