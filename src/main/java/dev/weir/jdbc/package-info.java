/** The store that counts in a SQL database. */
@NullMarked
package dev.weir.jdbc;

import org.jspecify.annotations.NullMarked;
