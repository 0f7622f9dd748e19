package dev.weir.cli;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** What a deployment knows, and its settings file does not. */
final class SettingsOptions {
    @CommandLine.Option(
            names = "--resolver",
            paramLabel = "NAME",
            split = ",",
            description = "The name of one of the application's KeyResolvers.")
    List<String> resolvers = new ArrayList<>();

    @CommandLine.Option(names = "--profile", paramLabel = "NAME", description = "The profile in force.")
    @Nullable
    String profile;
}
