package dev.weir.caller.internal;

import dev.weir.internal.key.IpAddress;
import dev.weir.internal.key.Network;
import dev.weir.internal.support.Warnings;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the client's address: the peer's, or past trusted proxies the first hop that is not trusted. */
public final class ClientAddresses {
    private static final Pattern PORT = Pattern.compile(":\\d{1,5}$");

    private final List<Network> trusted;
    /** Where the application has told its server that it stands behind a proxy, and has not told Weir which. */
    private final List<Network> presumed;

    private final String header;
    private final int ipv6Prefix;
    private final Warnings warnings;
    private final AtomicBoolean warned = new AtomicBoolean();

    public ClientAddresses(List<Network> trusted, String header, int ipv6Prefix, Warnings warnings) {
        this.warnings = warnings;
        this.trusted = trusted;
        this.presumed =
                Stream.concat(trusted.stream(), Network.PRIVATE.stream()).toList();
        this.header = header;
        this.ipv6Prefix = ipv6Prefix;
    }

    /** Null outside a request, and where the container names a peer that is no address. */
    @Nullable
    IpAddress of(Request request) {
        Arrival arrival = request.arrival(header);
        IpAddress realPeer = arrival == null ? null : IpAddress.parse(arrival.peer());
        if (arrival != null && realPeer != null) {
            if (Network.anyHolds(trusted, realPeer)) {
                return pastProxies(realPeer, trusted, header, arrival.forwarded());
            }
            if (!arrival.isSoundlyReplaced()) {
                return pastPresumedProxies(realPeer, arrival);
            }
        }
        String peer = request.peer();
        IpAddress client = peer == null ? null : IpAddress.parse(peer);
        if (client == null) {
            return null;
        }
        if (!Network.anyHolds(trusted, client)) {
            // Tomcat leaves in the header what it did not believe.
            if (arrival == null) {
                warnOfUntrustedProxy(request, client);
            }
            return client;
        }
        return pastProxies(client, trusted, header, request.headerLines(header));
    }

    private IpAddress pastPresumedProxies(IpAddress peer, Arrival arrival) {
        boolean onlyStandard =
                arrival.forwarded().isEmpty() && !arrival.standard().isEmpty();
        if (onlyStandard
                || (!Network.anyHolds(presumed, peer) && !arrival.forwarded().isEmpty())) {
            warnOnce(
                    peer,
                    onlyStandard ? "Forwarded" : header,
                    onlyStandard
                            ? "a client behind it can choose its address"
                            : "everyone behind it shares one budget");
        }
        return onlyStandard
                ? pastProxies(peer, presumed, "Forwarded", arrival.standard())
                : pastProxies(peer, presumed, header, arrival.forwarded());
    }

    private IpAddress pastProxies(IpAddress peer, List<Network> proxies, String name, List<String> lines) {
        IpAddress client = peer;
        ForwardedHops hops = new ForwardedHops(lines, name.equalsIgnoreCase("Forwarded"));
        for (String hop; Network.anyHolds(proxies, client) && (hop = hops.next()) != null; ) {
            IpAddress earlier = addressIn(hop);
            if (earlier == null) {
                break;
            }
            client = earlier;
        }
        return client;
    }

    /** A port after an IPv6 address without brackets can pass for a group. CloudFront's header always ends with one. */
    private @Nullable IpAddress addressIn(String hop) {
        IpAddress whole = IpAddress.parse(hop);
        if (whole != null && !header.equalsIgnoreCase("CloudFront-Viewer-Address")) {
            return whole;
        }
        IpAddress withoutPort = IpAddress.parse(PORT.matcher(hop).replaceFirst(""));
        return withoutPort != null ? withoutPort : whole;
    }

    public boolean trusts(String peer) {
        IpAddress address = IpAddress.parse(peer);
        return address != null && Network.anyHolds(trusted, address);
    }

    String asKey(IpAddress address) {
        return address.asKey(ipv6Prefix);
    }

    private void warnOfUntrustedProxy(Request request, IpAddress peer) {
        if (warned.get() || !(trusted.isEmpty() || Network.anyHolds(Network.PRIVATE, peer))) {
            return;
        }
        String sent = !request.headerLines(header).isEmpty()
                ? header
                : request.headerLines("Forwarded").isEmpty() ? null : "Forwarded";
        if (sent != null) {
            warnOnce(peer, sent, "everyone behind it shares one budget");
        }
    }

    private void warnOnce(IpAddress peer, String sent, String consequence) {
        if (!warned.getAndSet(true)) {
            warnings.add(peer + " sends " + sent + " but is no trusted proxy, so " + consequence
                    + ". If it is your proxy, set ratelimit.trusted-proxies=" + peer
                    + " (or its CIDR, or \"private\") and ratelimit.forwarded-header=" + sent + ".");
        }
    }
}
