package dev.weir.caller.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.key.IpAddress;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.key.KeyParser;
import dev.weir.internal.key.KeyTerm;
import dev.weir.internal.key.Network;
import dev.weir.internal.support.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The callers that {@code exempt} or {@code block} names.
 *
 * @param keyValues for each named key in the list, its values as they are counted
 */
public record CallerList(
        List<Network> networks, Set<String> users, Set<String> roles, Map<KeyExpression, Set<String>> keyValues) {
    public static final CallerList NONE = new CallerList(List.of(), Set.of(), Set.of(), Map.of());

    private static final Pattern NAMED = Pattern.compile("([\\p{L}\\d_.-]+) ?: ?(.+)");

    public static CallerList parse(String list, KeyParser keys) {
        List<Network> networks = new ArrayList<>();
        Set<String> users = new HashSet<>();
        Set<String> roles = new HashSet<>();
        Map<KeyExpression, Set<String>> keyValues = new HashMap<>();
        for (String item : Text.items(list)) {
            Matcher named = NAMED.matcher(item);
            String name = named.matches() ? Text.canonical(named.group(1)) : "";
            if (name.equals("user") || name.equals("role")) {
                (name.equals("user") ? users : roles).add(named.group(2));
            } else if (keys.isNamedKey(name) && IpAddress.parse(item) == null) {
                KeyExpression key = keys.parse(name);
                keyValues
                        .computeIfAbsent(key, unused -> new HashSet<>())
                        .add(key.first().normalize(named.group(2)));
            } else {
                networks.addAll(networksOf(item));
            }
        }
        return new CallerList(List.copyOf(networks), Set.copyOf(users), Set.copyOf(roles), Map.copyOf(keyValues));
    }

    private static List<Network> networksOf(String item) {
        try {
            return Network.parseAll(item);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    e.getMessage() + ", or \"user:alice\", \"role:admin\" or a named key and its value", e);
        }
    }

    public Stream<KeyTerm> terms() {
        return keyValues.keySet().stream().flatMap(KeyExpression::terms);
    }

    public boolean namesUsers() {
        return !users.isEmpty() || !roles.isEmpty();
    }

    /** Whether the list names this caller itself. It can still hold the caller's role, or another of its keys. */
    public boolean names(CallerId caller) {
        IpAddress address =
                caller.kind().equals("ip") ? IpAddress.parse(caller.value().replaceFirst("/\\d+$", "")) : null;
        return (address != null && Network.anyHolds(networks, address))
                || (caller.kind().equals("user") && users.contains(caller.value()))
                || keyValues.entrySet().stream()
                        .anyMatch(key -> key.getValue().stream()
                                .anyMatch(value ->
                                        key.getKey().first().identify(value).equals(caller)));
    }

    /** Whether a call is of one of these callers. */
    Predicate<Call> matcher(Function<KeyExpression, KeyReader> readers) {
        Predicate<Call> matcher = this::hasAddressUserOrRoleOf;
        for (Map.Entry<KeyExpression, Set<String>> key : keyValues.entrySet()) {
            KeyReader reader = readers.apply(key.getKey());
            matcher = matcher.or(call -> key.getValue().contains(requireNonNullElse(reader.value(call), "")));
        }
        return matcher;
    }

    private boolean hasAddressUserOrRoleOf(Call call) {
        IpAddress client = networks.isEmpty() ? null : call.client();
        return (client != null && Network.anyHolds(networks, client))
                || (!users.isEmpty() && call.user().filter(users::contains).isPresent())
                || (!roles.isEmpty() && roles.stream().anyMatch(call::hasRole));
    }
}
