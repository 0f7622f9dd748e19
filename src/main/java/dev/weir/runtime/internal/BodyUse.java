package dev.weir.runtime.internal;

import dev.weir.Policy;
import dev.weir.config.internal.PolicySettings;

/** Which bodies some policies may read. Each includes the one before it. */
public enum BodyUse {
    NONE,
    /** Forms and JSON. */
    WITH_FIELDS,
    /** A login may take its fields from a body whatever type that claims. */
    ANY_TYPE;

    static BodyUse of(PolicySettings policy) {
        if (policy.definition().mode() == Policy.Mode.OFF) {
            return NONE;
        }
        return policy.terms()
                .map(term -> switch (term.source()) {
                    case PARAM -> term.isTypedName() ? ANY_TYPE : WITH_FIELDS;
                    case RESOLVER -> WITH_FIELDS;
                    default -> NONE;
                })
                .reduce(NONE, BodyUse::or);
    }

    public BodyUse or(BodyUse other) {
        return compareTo(other) >= 0 ? this : other;
    }
}
