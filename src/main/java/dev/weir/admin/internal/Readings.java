package dev.weir.admin.internal;

import static java.util.stream.Collectors.joining;

import dev.weir.caller.internal.CallerSettings;
import dev.weir.config.internal.PolicySettings;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.key.IpAddress;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.key.KeyTerm;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The callers that an operator's text can name under a policy, as requests are really counted. */
final class Readings {
    private Readings() {}

    /** A caller, and what to call it: an API key is counted by its digest, which no operator would recognize. */
    record Reading(CallerId caller, String label) {
        Reading(CallerId caller) {
            this(caller, caller.display());
        }
    }

    /** The likeliest first. Under a key that joins several sources, a plain value names nobody. */
    static List<Reading> of(PolicySettings policy, String typed) {
        KeyExpression key = policy.definition().key();
        List<KeyTerm> terms = singleTerms(policy);
        Map<CallerId, Reading> readings = new LinkedHashMap<>();
        asPrinted(key, typed.strip()).ifPresent(reading -> readings.put(reading.caller, reading));
        if (!readings.isEmpty()) {
            terms = terms.stream().filter(term -> term.source() != KeySource.IP).toList();
        }
        boolean isAddress = isAddress(typed);
        Stream.concat(
                        terms.stream().filter(term -> term.source() == KeySource.IP && isAddress),
                        terms.stream().filter(term -> term.source() != KeySource.IP))
                .map(term -> reading(key, term, typed))
                .forEach(reading -> readings.putIfAbsent(reading.caller, reading));
        return List.copyOf(readings.values());
    }

    /** An address, or the range that IPv6 addresses are counted by. */
    static boolean isAddress(String typed) {
        return IpAddress.parse(typed.strip().replaceFirst("/\\d+$", "")) != null;
    }

    /** The sources that name a caller by themselves, with the address that a request without its key falls back to. */
    static List<KeyTerm> singleTerms(PolicySettings policy) {
        KeyExpression key = policy.definition().key();
        Stream<KeyTerm> own =
                key.alternatives().stream().filter(terms -> terms.size() == 1).map(terms -> terms.get(0));
        boolean fallsBack =
                policy.callers().unknownCaller() == CallerSettings.UnknownCaller.ADDRESS && !isGlobal(policy);
        return Stream.concat(own, fallsBack ? Stream.of(KeyTerm.ADDRESS) : Stream.empty())
                .filter(term -> term.source() != KeySource.GLOBAL)
                .toList();
    }

    static boolean isGlobal(PolicySettings policy) {
        return policy.definition().key().alternatives().get(0).stream()
                .allMatch(term -> term.source() == KeySource.GLOBAL);
    }

    private static Reading reading(KeyExpression key, KeyTerm term, String value) {
        CallerId caller = key.identify(term, value);
        return caller.kind().isEmpty()
                ? new Reading(caller, term.kind() + "=" + term.normalize(value))
                : new Reading(caller);
    }

    /** Reads {@code global}, {@code user=alice} or {@code ip=192.0.2.1+user=alice}, with values or with digests. */
    private static Optional<Reading> asPrinted(KeyExpression key, String text) {
        if (text.equals("global") && key.terms().anyMatch(term -> term.source() == KeySource.GLOBAL)) {
            return Optional.of(new Reading(CallerId.GLOBAL));
        }
        List<KeyTerm> terms =
                Stream.concat(key.terms(), Stream.of(KeyTerm.ADDRESS)).toList();
        String anyKind = terms.stream().map(term -> Pattern.quote(term.kind())).collect(joining("|"));
        List<CallerId> parts = new ArrayList<>();
        Set<String> kinds = new HashSet<>();
        for (String part : text.split("\\+(?=(?:" + anyKind + ")=)", -1)) {
            Optional<KeyTerm> named = terms.stream()
                    .filter(term -> part.startsWith(term.kind() + "="))
                    .findFirst();
            if (named.isEmpty()) {
                return Optional.empty();
            }
            String value = part.substring(named.get().kind().length() + 1);
            kinds.add(named.get().kind());
            parts.add(
                    value.matches("#\\p{XDigit}{32}")
                            ? CallerId.ofDigest(named.get().kind(), value.substring(1))
                            : key.identify(named.get(), value));
        }
        return key.hasAlternative(List.copyOf(kinds)) || kinds.equals(Set.of("ip"))
                ? Optional.of(new Reading(CallerId.join(parts), text))
                : Optional.empty();
    }
}
