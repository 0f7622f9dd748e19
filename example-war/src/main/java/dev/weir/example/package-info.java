/** A small application with each kind of limit. The limits themselves are in {@code microprofile-config.properties}. */
@NullMarked
package dev.weir.example;

import org.jspecify.annotations.NullMarked;
