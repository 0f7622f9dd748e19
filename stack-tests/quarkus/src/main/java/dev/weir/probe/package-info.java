/** The application that the suite of HTTP behaviour runs on Quarkus. */
@NullMarked
package dev.weir.probe;

import org.jspecify.annotations.NullMarked;
