package dev.weir.caller.internal;

import dev.weir.internal.key.IpAddress;
import dev.weir.internal.key.Network;
import dev.weir.internal.support.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The callers that a policy leaves alone. */
public record Exemptions(List<Network> networks, Set<String> users, Set<String> roles) {
    public static final Exemptions NONE = new Exemptions(List.of(), Set.of(), Set.of());

    private static final Pattern NAMED = Pattern.compile("(user|role) ?: ?(.+)", Pattern.CASE_INSENSITIVE);

    public static Exemptions parse(String list) {
        List<Network> networks = new ArrayList<>();
        Set<String> users = new HashSet<>();
        Set<String> roles = new HashSet<>();
        for (String item : Text.items(list)) {
            Matcher named = NAMED.matcher(item);
            if (named.matches()) {
                (named.group(1).equalsIgnoreCase("user") ? users : roles).add(named.group(2));
                continue;
            }
            try {
                networks.addAll(Network.parseAll(item));
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(e.getMessage() + ", or \"user:alice\" or \"role:admin\"", e);
            }
        }
        return new Exemptions(List.copyOf(networks), Set.copyOf(users), Set.copyOf(roles));
    }

    boolean cover(Call call) {
        IpAddress client = networks.isEmpty() ? null : call.client();
        return (client != null && Network.anyHolds(networks, client))
                || (!users.isEmpty() && call.user().filter(users::contains).isPresent())
                || (!roles.isEmpty() && roles.stream().anyMatch(call::hasRole));
    }
}
