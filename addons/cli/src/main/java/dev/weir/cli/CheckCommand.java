package dev.weir.cli;

import static java.util.Objects.requireNonNull;

import dev.weir.Policy;
import dev.weir.caller.internal.Rule;
import dev.weir.config.internal.Settings;
import dev.weir.config.internal.Stage;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.support.Text;
import dev.weir.runtime.internal.ActiveSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** {@code weir check}. */
@CommandLine.Command(
        name = "check",
        description = "Prints every error and warning that a settings file holds, under each profile that it names.",
        footer = "%nExits with 0 if the file is clean, 1 if it is not, and 2 on bad usage.")
final class CheckCommand implements Callable<Integer> {

    @CommandLine.Spec
    CommandLine.Model.@Nullable CommandSpec spec;

    @CommandLine.Parameters(paramLabel = "FILE", description = "The settings file, as properties or YAML.")
    Path file = Path.of("");

    @CommandLine.Option(
            names = "--request",
            paramLabel = "\"POST /login\"",
            description = "Also lists the policies that this request meets.")
    @Nullable
    String request;

    @CommandLine.Mixin
    SettingsOptions options = new SettingsOptions();

    private final Set<String> said = new HashSet<>();
    private boolean isClean = true;

    @Override
    public Integer call() throws IOException {
        CommandLine command = requireNonNull(spec).commandLine();
        if (request != null && !request.matches(" *(?:[A-Za-z]+ +)?/\\S* *")) {
            throw new CommandLine.ParameterException(
                    command, "--request is a method and a path, such as \"POST /login\"");
        }
        SettingsFile read =
                new SettingsFile(Main.existing(file, requireNonNull(spec)), options.profile, options.resolvers);
        ActiveSettings active = check(read, "");
        if (options.profile == null) {
            for (String profile : read.profiles) {
                check(new SettingsFile(file, profile, options.resolvers), " (profile " + profile + ")");
            }
        }
        if (active != null && request != null) {
            listPolicies(active, Text.tidy(request));
        }
        if (active != null && isClean) {
            int count = active.settings.policies().size();
            print(file + " is clean, with " + count + (count == 1 ? " policy." : " policies."));
        }
        return isClean ? 0 : 1;
    }

    /** Null if the settings are wrong. */
    private @Nullable ActiveSettings check(SettingsFile read, String where) throws IOException {
        ActiveSettings active = null;
        try {
            Settings settings = read.read(read.entries);
            Engine engine = SettingsFile.engine(InstantSource.system(), 1, List.of());
            active = read.activate(settings, engine);
            read.warnings.addAll(settings.warnings());
            read.warnings.addAll(engine.warnings().list());
        } catch (IllegalArgumentException e) {
            report("error" + where, List.of(String.valueOf(e.getMessage())), true);
        }
        report("warning" + where, read.warnings, true);
        report("note" + where, read.notes, false);
        return active;
    }

    private void report(String kind, List<String> messages, boolean isFault) {
        isClean &= !isFault || messages.isEmpty();
        messages.stream().filter(said::add).forEach(message -> print(kind + ": " + message));
    }

    private void listPolicies(ActiveSettings active, String typed) {
        String method = typed.startsWith("/") ? "GET" : typed.substring(0, typed.indexOf(' '));
        Map<Stage, List<Rule>> met =
                Routing.rulesFor(active, method, Routing.segmentsOf(typed.substring(typed.indexOf('/'))));
        print(typed + (met.isEmpty() ? " meets no policy by its path." : " meets:"));
        met.forEach((stage, rules) -> rules.forEach(rule -> {
            PolicyDefinition policy = rule.policy.definition;
            print("  " + policy.name() + ": " + Routing.limitOf(policy) + " by " + policy.key() + ", at the "
                    + Text.word(stage) + " stage"
                    + (policy.mode() == Policy.Mode.ENFORCE ? "" : ", in mode " + Text.word(policy.mode())));
        }));
    }

    private void print(String line) {
        requireNonNull(spec).commandLine().getOut().println(Terminal.safe(line));
    }
}
