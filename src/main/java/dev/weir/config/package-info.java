/** Policies from settings. */
@NullMarked
package dev.weir.config;

import org.jspecify.annotations.NullMarked;
