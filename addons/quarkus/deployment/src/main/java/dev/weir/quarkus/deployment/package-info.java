/** What Quarkus runs while it builds an application with Weir. */
@NullMarked
package dev.weir.quarkus.deployment;

import org.jspecify.annotations.NullMarked;
