/** The example for Spring Boot. */
@NullMarked
package dev.weir.shop;

import org.jspecify.annotations.NullMarked;
