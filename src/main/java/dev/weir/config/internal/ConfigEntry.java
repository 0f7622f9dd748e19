package dev.weir.config.internal;

/**
 * One property as a source has it.
 *
 * @param rank of two entries for one setting, the higher wins
 * @param environment whether it is an environment variable, where platforms put names of their own
 */
public record ConfigEntry(String name, String value, String source, long rank, boolean environment) {
    ConfigEntry with(String newName, String newValue, long newRank) {
        return new ConfigEntry(newName, newValue, source, newRank, environment);
    }

    /** Whether its value has a {@code ${...}} that could not be filled in. */
    public boolean isUnresolved() {
        return SettingsTable.UNRESOLVED.matcher(value).find();
    }

    /** Leaves room between two ordinals for profiles, and for Weir's own reading of the settings file. */
    static long rankOf(int ordinal) {
        return ordinal * 4L;
    }
}
