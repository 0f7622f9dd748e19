package dev.weir.runtime.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.caller.KeyResolver;
import dev.weir.config.internal.AnnotatedPolicy;
import dev.weir.config.internal.ConfigEntry;
import dev.weir.config.internal.PolicySettings;
import dev.weir.config.internal.Settings;
import dev.weir.config.internal.SettingsReader;
import dev.weir.config.internal.Sources;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.support.Errors;
import dev.weir.internal.support.Warnings;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps an engine in step with the settings and the operators' overrides. What is wrong never replaces what works. */
public final class LiveSettings {
    private final Sources sources;
    private final Map<String, KeyResolver> resolvers;
    private final Engine engine;
    private final MissingParts missingParts;
    private final Settings.Fixed fixed;
    private final List<AnnotatedPolicy> annotations;
    private final Set<String> requiredIds = new HashSet<>();
    private List<String> ownWarnings = List.of();

    private List<ConfigEntry> goodEntries;
    private List<ConfigEntry> lastEntries;
    private Map<String, LiveOverride> lastOverrides = Map.of();
    private volatile ActiveSettings active;

    /** Takes the first reading, which the caller made in order to open the store. */
    LiveSettings(
            Sources sources,
            List<ConfigEntry> entries,
            Settings first,
            List<AnnotatedPolicy> annotations,
            Map<String, KeyResolver> resolvers,
            Engine engine,
            MissingParts missingParts) {
        this.missingParts = missingParts;
        this.sources = sources;
        this.resolvers = resolvers;
        this.engine = engine;
        this.fixed = first.fixed();
        this.annotations = new ArrayList<>(annotations);
        this.goodEntries = entries;
        this.lastEntries = entries;
        this.active = install(first, Map.of(), List.of(), null);
    }

    public ActiveSettings active() {
        return active;
    }

    /** The settings that were read at start and cannot change. */
    public Settings.Fixed fixed() {
        return fixed;
    }

    /** Adds annotations that were found after the start, or throws if they do not fit the settings. */
    public synchronized void declare(List<AnnotatedPolicy> more) {
        annotations.addAll(more);
        try {
            lastEntries = sources.entries(annotations);
            apply(lastEntries, lastOverrides);
        } catch (IllegalArgumentException e) {
            annotations.removeAll(more);
            throw e;
        }
        checkStart(List.of());
    }

    /**
     * Call it after each step of the start, with the errors that the step has found. Throws if the start must not go
     * on.
     */
    public void checkStart(List<String> errors) {
        if (active.settings.enabled()) {
            Errors.throwIfAny(errors);
        }
        if (fixed.strict()) {
            Warnings.refuse(engine.warnings().list());
        }
    }

    /** Checks that a policy exists, has every later refresh keep it, and returns its id. */
    public synchronized String require(String policy) {
        String id = engine.policy(policy).id;
        requiredIds.add(id);
        return id;
    }

    /** Whether a filter applies this policy by its name. */
    public synchronized boolean isRequired(String policyId) {
        return requiredIds.contains(policyId);
    }

    synchronized void refresh() {
        List<ConfigEntry> entries = sources.entries(annotations);
        if (entries.equals(lastEntries)) {
            return;
        }
        lastEntries = entries;
        try {
            apply(entries, lastOverrides);
            LOG.log(Level.INFO, "Weir's settings have changed, and the new ones are in force.");
        } catch (IllegalArgumentException e) {
            LOG.log(Level.ERROR, "The last good settings stay in force. " + e.getMessage());
        }
    }

    /** Reads the fleet's overrides; while the store is down, those last read stay. */
    synchronized void refreshOverrides() {
        Map<String, LiveOverride> overrides;
        try {
            overrides = engine.backend().shared().overrides().ofPolicies();
        } catch (RateLimiterUnavailableException e) {
            long now = System.currentTimeMillis();
            overrides = new HashMap<>(lastOverrides);
            overrides.values().removeIf(override -> override.hasEnded(now));
        }
        if (!overrides.equals(lastOverrides)) {
            // Remembered only once it is in force, so that a change which fails now is tried again.
            apply(goodEntries, overrides);
            lastOverrides = overrides;
            LOG.log(
                    Level.INFO,
                    "Live overrides are now in force for " + new TreeSet<>(active.overrides.keySet()) + ".");
        }
    }

    /**
     * Checks an override as settings are checked, and shares it; with null, reverts one. See {@link
     * LiveOverride#target}.
     */
    public synchronized void override(String target, @Nullable LiveOverride override) {
        if (override != null) {
            read(goodEntries, Map.of(target, override));
        }
        engine.backend().shared().overrides().write(target, override);
        refreshOverrides();
    }

    private void apply(List<ConfigEntry> entries, Map<String, LiveOverride> overrides) {
        Settings settings = read(entries, Map.of()).checked();
        Errors.throwIfAny(missingParts.in(settings));
        Set<String> ids = settings.policies().stream()
                .map(policy -> policy.definition().id())
                .collect(Collectors.toSet());
        for (String id : requiredIds) {
            if (!ids.contains(id)) {
                throw new IllegalArgumentException(
                        "ratelimit.policy." + id + ".rate is missing, and a filter names this policy");
            }
        }
        Map<String, LiveOverride> accepted = new HashMap<>(overrides);
        List<String> warnings = new ArrayList<>();
        accepted.entrySet()
                .removeIf(override -> !ids.contains(LiveOverride.policyOf(override.getKey()))
                        || !isValid(entries, override, warnings));
        active = install(
                accepted.isEmpty() ? settings : read(entries, accepted), Map.copyOf(accepted), warnings, active);
        goodEntries = entries;
    }

    /** Another node checked it, but against that node's settings. */
    private boolean isValid(
            List<ConfigEntry> entries, Map.Entry<String, LiveOverride> override, List<String> warnings) {
        try {
            read(entries, Map.ofEntries(override));
            return true;
        } catch (IllegalArgumentException e) {
            warnings.add("a live override does not fit this node's settings, and is ignored here. " + e.getMessage());
            return false;
        }
    }

    private Settings read(List<ConfigEntry> entries, Map<String, LiveOverride> overrides) {
        List<ConfigEntry> all = new ArrayList<>();
        overrides.forEach((id, override) -> Map.of("rate", override.rate(), "mode", override.mode())
                .forEach((setting, value) -> {
                    if (!value.isBlank()) {
                        all.add(new ConfigEntry(
                                "ratelimit.policy." + (id.contains(".") ? id : id + "." + setting),
                                value,
                                "live override",
                                Long.MAX_VALUE,
                                false));
                    }
                }));
        all.addAll(entries);
        return SettingsReader.read(all, annotations, resolvers.keySet());
    }

    private ActiveSettings install(
            Settings settings,
            Map<String, LiveOverride> overrides,
            List<String> ofOverrides,
            @Nullable ActiveSettings before) {
        List<String> warnings = new ArrayList<>(settings.warnings());
        warnings.addAll(sources.warnings());
        // Only an override can have brought these about.
        warnings.addAll(settings.errors());
        warnings.addAll(ofOverrides);
        if (!settings.fixed().equals(fixed)) {
            warnings.add(
                    "redis.*, jdbc.*, store, namespace, memory.*, http.auto-register, admin.*, usage.path and strict are read at start;"
                            + " their change needs a redeployment.");
        }
        ownWarnings.stream().filter(cured -> !warnings.contains(cured)).forEach(engine.warnings()::withdraw);
        warnings.forEach(engine.warnings()::add);
        ownWarnings = warnings;
        engine.install(
                settings.policies().stream().map(PolicySettings::definition).toList());
        return new ActiveSettings(settings, overrides, engine, resolvers, annotations, before);
    }
}
