package dev.weir.internal.key;

import static java.util.stream.Collectors.joining;

import dev.weir.Key;
import dev.weir.internal.support.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A parsed key expression: the first alternative whose terms are all present names the caller. */
public record KeyExpression(List<List<KeyTerm>> alternatives, int ipv6Prefix) {
    /** For a policy built in code with no expression: the key is whatever text it is given. */
    public static final KeyExpression VERBATIM =
            new KeyExpression(List.of(List.of(KeyTerm.of(KeySource.RESOLVER, "key"))), IpAddress.DEFAULT_IPV6_PREFIX);

    public Stream<KeyTerm> terms() {
        return alternatives.stream().flatMap(List::stream);
    }

    /** Whether the key is missing wherever this source is. */
    public boolean alwaysNeeds(KeySource source) {
        return alternatives.stream().allMatch(terms -> terms.stream().anyMatch(term -> term.source() == source));
    }

    public boolean reads(KeySource source) {
        return terms().anyMatch(term -> term.source() == source);
    }

    /** This key in a policy that counts wrong passwords. */
    public KeyExpression inLogin() {
        return new KeyExpression(
                alternatives.stream()
                        .map(terms -> terms.stream().map(KeyTerm::inLogin).toList())
                        .toList(),
                ipv6Prefix);
    }

    /** This expression, with each of its role sources standing for the first of these roles that the caller has. */
    public KeyExpression withRoles(List<String> roles) {
        return new KeyExpression(
                alternatives.stream()
                        .flatMap(terms -> terms.get(0).source() == KeySource.ROLE
                                ? roles.stream().map(role -> List.of(KeyTerm.of(KeySource.ROLE, role)))
                                : Stream.of(terms))
                        .toList(),
                ipv6Prefix);
    }

    public KeyTerm first() {
        return alternatives.get(0).get(0);
    }

    /** The caller that a request giving this value for the term would be counted as. */
    public CallerId identify(KeyTerm term, String value) {
        IpAddress address = term.source() == KeySource.IP ? IpAddress.parse(value.strip()) : null;
        return term.identify(address == null ? value : address.asKey(ipv6Prefix));
    }

    public CallerId identify(Key key) {
        List<CallerId> parts = new ArrayList<>(key.parts().size());
        for (Map.Entry<String, String> part : key.parts()) {
            parts.add(identify(termFor(part.getKey()), part.getValue()));
        }
        return CallerId.join(parts);
    }

    /** Whether some request could be counted under this plain text, which is of the first kind. */
    public boolean canBe(String value) {
        return alternatives.get(0).size() == 1
                || (first().source() == KeySource.IP
                        ? IpAddress.parse(value.strip()) != null
                        : hasAlternative(List.of(first().kind())));
    }

    /** Whether some request could be counted under this key. Any can fall back to its address. */
    public boolean canBe(Key key) {
        List<String> kinds =
                key.parts().stream().map(part -> termFor(part.getKey()).kind()).toList();
        return hasAlternative(kinds) || kinds.equals(List.of("ip")) || equals(VERBATIM);
    }

    public boolean hasAlternative(List<String> kinds) {
        return alternatives.stream()
                .anyMatch(terms ->
                        terms.size() == kinds.size() && terms.stream().allMatch(term -> kinds.contains(term.kind())));
    }

    private KeyTerm termFor(String kind) {
        KeyTerm first = first();
        if (first.kind().equals(kind)) {
            return first;
        }
        KeyTerm named = KeyTerm.parse(kind);
        if (named.kind().isEmpty()) {
            throw new IllegalArgumentException("a key's kind must not be blank");
        }
        return terms().filter(
                        term -> term.kind().equals(named.kind()) || term.alias().equals(named.kind()))
                .findFirst()
                .or(() -> terms().filter(term -> Text.word(term.source()).equals(named.kind()))
                        .findFirst())
                .orElse(named);
    }

    @Override
    public String toString() {
        return alternatives.stream()
                .map(terms -> terms.stream().map(KeyTerm::toString).collect(joining("+")))
                .distinct()
                .collect(joining("|"));
    }
}
