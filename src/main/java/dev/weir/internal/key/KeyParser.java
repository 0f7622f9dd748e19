package dev.weir.internal.key;

import dev.weir.internal.support.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Parses key expressions, given the names that they may use.
 *
 * @param namedKeys the expression of each {@code ratelimit.key.<name>}, by canonical name
 * @param isResolver whether a {@code KeyResolver} has this canonical name
 */
public record KeyParser(Map<String, String> namedKeys, Predicate<String> isResolver, int ipv6Prefix) {
    private static final String DEFAULT_DEPARTMENT = "claim:department|attribute:department";
    public static final List<String> BUILT_IN =
            List.of("global", "ip", "user", "basic", "route", "role", "host", KeyTerm.DEPARTMENT);

    /** An application may have a key of its own by one of these names, which then wins. */
    private static final Set<KeySource> REDEFINABLE =
            Set.of(KeySource.BASIC, KeySource.ROUTE, KeySource.ROLE, KeySource.HOST);

    private static final Pattern ARGUMENT = Pattern.compile("\\d{1,3}(?:\\.[\\p{L}_$][\\p{L}\\d_$]*+){0,8}");
    private static final int LONGEST = 1000;
    private static final int DEEPEST = 8;
    private static final int MOST_TERMS = 64;

    public KeyExpression parse(String text) {
        return new KeyExpression(new Parser(text).whole(0), ipv6Prefix);
    }

    /** Whether a canonical name is that of a named key or a resolver. */
    public boolean isNamedKey(String name) {
        return namedKeys.containsKey(name) || name.equals(KeyTerm.DEPARTMENT) || isResolver.test(name);
    }

    private static IllegalArgumentException wrong(String what) {
        return new IllegalArgumentException(
                what
                        + "; expected a key, such as \"ip\", \"user\", \"header:X-Api-Key|ip\" or \"lower(param:username)+ip\"");
    }

    /** Each method gives alternatives of joined terms. */
    private final class Parser {
        private final String text;
        private int at;

        Parser(String typed) {
            if (typed.length() > LONGEST) {
                throw wrong("it is over " + LONGEST + " characters long");
            }
            this.text = Text.tidy(typed);
        }

        List<List<KeyTerm>> whole(int depth) {
            List<List<KeyTerm>> result = alternatives(depth);
            if (at < text.length()) {
                throw wrong(Text.quote(text.substring(at)) + " is left over");
            }
            return result;
        }

        private List<List<KeyTerm>> alternatives(int depth) {
            if (depth > DEEPEST) {
                throw wrong("it is nested too deeply, or a named key refers to itself");
            }
            List<List<KeyTerm>> result = new ArrayList<>();
            do {
                result.addAll(joined(depth));
                bounded(result);
            } while (take('|'));
            return List.copyOf(result);
        }

        private List<List<KeyTerm>> joined(int depth) {
            List<List<KeyTerm>> result = atom(depth);
            while (take('+')) {
                List<List<KeyTerm>> right = atom(depth);
                result = bounded(result.stream()
                        .flatMap(left -> right.stream()
                                .map(more -> Stream.concat(left.stream(), more.stream())
                                        .toList()))
                        .toList());
            }
            return result;
        }

        private List<List<KeyTerm>> atom(int depth) {
            int start = at;
            while (at < text.length() && "()+|".indexOf(text.charAt(at)) < 0) {
                at++;
            }
            String word = text.substring(start, at).strip();
            if (!take('(')) {
                return source(word, depth);
            }
            if (!word.isEmpty() && !word.equalsIgnoreCase("lower")) {
                throw wrong("the only function is lower(...)");
            }
            List<List<KeyTerm>> inside = alternatives(depth + 1);
            if (!take(')')) {
                throw wrong("a bracket is not closed");
            }
            return word.isEmpty()
                    ? inside
                    : inside.stream()
                            .map(terms -> terms.stream().map(KeyTerm::fold).toList())
                            .toList();
        }

        private List<List<KeyTerm>> source(String word, int depth) {
            KeyTerm term = KeyTerm.parse(word);
            if (term.source() != KeySource.RESOLVER
                    && !(REDEFINABLE.contains(term.source()) && isNamedKey(term.kind()))) {
                if (term.source().takesName() && !isName(term)) {
                    throw wrong(Text.quote(word) + " needs one name after the colon, or for arg a position");
                }
                return List.of(List.of(term));
            }
            String name = Text.canonical(word);
            if (word.matches("[\\p{L}\\d_.-]+") && !name.isEmpty()) {
                String named = namedKeys.get(name);
                if (named != null) {
                    return aliased(new Parser(named).whole(depth + 1), Text.lower(word), 1);
                }
                if (name.equals(KeyTerm.DEPARTMENT)) {
                    return aliased(new Parser(DEFAULT_DEPARTMENT).whole(depth), name, 2);
                }
                if (isResolver.test(name)) {
                    return List.of(List.of(new KeyTerm(KeySource.RESOLVER, name, name, term.kind(), false, false)));
                }
            }
            List<String> known = new ArrayList<>(BUILT_IN);
            known.addAll(namedKeys.keySet());
            Stream.of(KeySource.values())
                    .filter(KeySource::takesName)
                    .forEach(source -> known.add(Text.word(source) + ":" + word.substring(word.indexOf(':') + 1)));
            throw wrong(Text.quote(word) + " is no key source, named key or KeyResolver"
                    + Text.nearest(word, known)
                            .map(near -> " (did you mean " + Text.quote(near) + "?)")
                            .orElse(""));
        }

        private boolean take(char sign) {
            if (at == text.length() || text.charAt(at) != sign) {
                return false;
            }
            at += text.startsWith(" ", at + 1) ? 2 : 1;
            return true;
        }
    }

    private static boolean isName(KeyTerm term) {
        return term.source() == KeySource.ARG
                ? ARGUMENT.matcher(term.name()).matches()
                : term.name().matches("[^\\s,;\"'\\p{Cntrl}]+");
    }

    /** Only the leading alternatives take the name, so that a fallback such as {@code ip} keeps its own kind. */
    private static List<List<KeyTerm>> aliased(List<List<KeyTerm>> alternatives, String name, int leading) {
        return IntStream.range(0, alternatives.size())
                .mapToObj(i -> i < leading && alternatives.get(i).size() == 1
                        ? List.of(alternatives.get(i).get(0).knownAs(name))
                        : alternatives.get(i))
                .toList();
    }

    private static List<List<KeyTerm>> bounded(List<List<KeyTerm>> alternatives) {
        if (alternatives.stream().mapToInt(List::size).sum() > MOST_TERMS) {
            throw wrong("it has over " + MOST_TERMS + " parts");
        }
        return alternatives;
    }
}
