/** What a Spring Boot application's tests can use. */
@NullMarked
package dev.weir.spring;

import org.jspecify.annotations.NullMarked;
