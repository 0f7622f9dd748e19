package dev.weir.internal.key;

import dev.weir.internal.support.Text;
import java.util.List;
import java.util.stream.Stream;

/** A range of addresses. {@code bits} counts from the start of the 128-bit form. */
public record Network(IpAddress start, int bits) {
    public static final List<Network> PRIVATE = Stream.of(
                    "10.0.0.0/8",
                    "172.16.0.0/12",
                    "192.168.0.0/16",
                    "127.0.0.0/8",
                    "169.254.0.0/16",
                    "100.64.0.0/10",
                    "::1",
                    "fc00::/7",
                    "fe80::/10")
            .map(Network::parse)
            .toList();

    /**
     * Reads addresses, CIDRs and the words {@code private} and {@code loopback}, with commas or spaces between them.
     */
    public static List<Network> parseAll(String list) {
        return Text.items(Text.tidy(list).replace(' ', ',')).stream()
                .filter(item -> !item.equalsIgnoreCase("none"))
                .flatMap(item -> switch (Text.lower(item)) {
                    case "private" -> PRIVATE.stream();
                    case "loopback" -> Stream.of(parse("127.0.0.0/8"), parse("::1"));
                    default -> Stream.of(parse(item));
                })
                .toList();
    }

    private static Network parse(String text) {
        String[] parts = text.split("/", 2);
        IpAddress address = IpAddress.parse(parts[0]);
        int implied = parts[0].indexOf(':') == parts[0].lastIndexOf(':') ? 96 : 0;
        int bits = parts.length == 1
                ? 128
                : parts[1].matches("\\d{1,3}") ? implied + Integer.parseInt(parts[1]) : bitsOfMask(parts[1]);
        if (address == null || bits < 0 || bits > 128) {
            throw new IllegalArgumentException(Text.quote(text) + " is no address or CIDR, and host names are never"
                    + " looked up; expected such as \"10.0.0.0/8, 2001:db8::/32\" or \"private\"");
        }
        return new Network(address.prefix(bits), bits);
    }

    /** For a mask such as {@code 255.255.0.0}; -1 if the text is none. */
    private static int bitsOfMask(String text) {
        IpAddress mask = IpAddress.parse(text);
        int bits = mask == null || !mask.isIpv4() ? 0 : (int) mask.low();
        int ones = Integer.bitCount(bits);
        return mask != null && mask.isIpv4() && Integer.numberOfTrailingZeros(bits) == 32 - ones ? 96 + ones : -1;
    }

    public static boolean anyHolds(List<Network> networks, IpAddress address) {
        for (Network network : networks) {
            if (address.prefix(network.bits).equals(network.start)) {
                return true;
            }
        }
        return false;
    }
}
