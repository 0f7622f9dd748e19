package dev.weir.internal.policy;

import java.util.regex.Pattern;

/** How the names of plans are compared. */
public final class PlanNames {
    /** Separators, quotes and brackets. Any other sign makes another plan, as in {@code pro} and {@code pro+}. */
    private static final Pattern IGNORED =
            Pattern.compile("[\\p{Z}\\p{C}\\p{Pc}\\p{Pd}\\p{Ps}\\p{Pe}\\p{Pi}\\p{Pf}.,:;/'\"]");

    private PlanNames() {}

    public static String id(String name) {
        StringBuilder id = new StringBuilder(name.length());
        for (char c : IGNORED.matcher(name).replaceAll("").toCharArray()) {
            id.append(Character.toLowerCase(c));
        }
        return id.toString();
    }
}
