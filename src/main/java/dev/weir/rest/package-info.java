/** Limits a Jakarta REST client's requests. */
@NullMarked
package dev.weir.rest;

import org.jspecify.annotations.NullMarked;
