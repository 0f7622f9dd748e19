/** The adapter to Spring Boot. An application calls nothing here. */
@NullMarked
package dev.weir.spring.internal;

import org.jspecify.annotations.NullMarked;
