/** Accounts, usage and the shared map as rows, by the JDBC API alone. */
@NullMarked
package dev.weir.jdbc.internal;

import org.jspecify.annotations.NullMarked;
