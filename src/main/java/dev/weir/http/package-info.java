/** What a refused caller is sent. */
@NullMarked
package dev.weir.http;

import org.jspecify.annotations.NullMarked;
