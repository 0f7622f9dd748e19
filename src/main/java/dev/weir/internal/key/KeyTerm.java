package dev.weir.internal.key;

import dev.weir.internal.support.Text;

/**
 * One source in a key expression.
 *
 * @param name the header, claim or resolver to read
 * @param kind what its values are counted as, such as {@code header:x-api-key}
 * @param alias the named key that stands for this term, or else its kind
 * @param folded whether it stands in {@code lower(...)}
 * @param namesAccount whether it is the name that a login tries
 */
public record KeyTerm(KeySource source, String name, String kind, String alias, boolean folded, boolean namesAccount) {
    static final String DEPARTMENT = "department";

    public static final KeyTerm ADDRESS = of(KeySource.IP, "");

    static KeyTerm of(KeySource source, String name) {
        String kind = source == KeySource.RESOLVER
                ? Text.lower(name)
                : Text.word(source)
                        + (source.takesName() ? ":" + (source == KeySource.HEADER ? Text.lower(name) : name) : "");
        return new KeyTerm(source, name, kind, kind, false, false);
    }

    /** Reads {@code source} or {@code source:name}. Any other word is taken for a resolver. */
    static KeyTerm parse(String text) {
        int colon = text.indexOf(':');
        String word = Text.canonical(colon < 0 ? text : text.substring(0, colon));
        String name = colon < 0 ? "" : text.substring(colon + 1).strip();
        for (KeySource source : KeySource.values()) {
            if (source != KeySource.RESOLVER && word.equals(Text.word(source)) && source.takesName() == (colon >= 0)) {
                return of(source, name);
            }
        }
        return of(KeySource.RESOLVER, text.strip());
    }

    KeyTerm fold() {
        return new KeyTerm(source, name, kind, alias, true, namesAccount);
    }

    KeyTerm inLogin() {
        return new KeyTerm(
                source,
                name,
                kind,
                alias,
                folded,
                source == KeySource.PARAM || source == KeySource.ARG || source == KeySource.BASIC);
    }

    KeyTerm knownAs(String namedKey) {
        return new KeyTerm(
                source, name, namedKey.equals(DEPARTMENT) ? DEPARTMENT : kind, namedKey, folded, namesAccount);
    }

    /** The value as it is counted. */
    public String normalize(String value) {
        // Most logins ignore a name's case, and a key of just "basic" should be right for them.
        if (!folded && source != KeySource.BASIC) {
            return value;
        }
        return namesAccount ? Names.ofAccount(value) : Names.lower(value);
    }

    /** Whether the value is a name that a person types, which a body that Weir cannot read must not be able to hide. */
    public boolean isTypedName() {
        return namesAccount || folded;
    }

    public CallerId identify(String value) {
        if (source == KeySource.GLOBAL) {
            return CallerId.GLOBAL;
        }
        return CallerId.of(kind, normalize(value), source.isSecret() && !kind.equals(DEPARTMENT));
    }

    @Override
    public String toString() {
        return folded ? "lower(" + kind + ")" : kind;
    }
}
