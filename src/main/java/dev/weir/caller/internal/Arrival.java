package dev.weir.caller.internal;

import java.util.List;

/**
 * A request as it came in, before a server or a framework put another address in the place of its peer.
 *
 * @param forwarded the lines of the header that Weir is set to read
 * @param standard the lines of {@code Forwarded}
 * @param isSoundlyReplaced whether that address was found from the right, as Tomcat does. The others believe the
 *     leftmost entry, which the client writes.
 */
public record Arrival(String peer, List<String> forwarded, List<String> standard, boolean isSoundlyReplaced) {}
