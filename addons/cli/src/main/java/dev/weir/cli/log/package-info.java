/** Reads access logs, and gives their requests in the order of time. */
@NullMarked
package dev.weir.cli.log;

import org.jspecify.annotations.NullMarked;
