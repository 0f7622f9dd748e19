package dev.weir.redis.internal;

import static java.util.stream.Collectors.joining;

import dev.weir.internal.support.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.redisson.config.Config;

/**
 * A Redisson YAML file, read for Weir's use.
 *
 * @param faults what is wrong in it that Redisson would find out only as a failure to connect
 */
record RedissonFile(Config config, List<String> faults) {
    /** Weir sets the codec itself, and Redisson's usual one needs a library that Weir leaves out. */
    private static final Pattern CODEC = Pattern.compile("(?m)^\\uFEFF?( *)codec *:.*(?:\\R\\1 +.*)*");

    /** Redisson fills these from system properties and the environment, and leaves one that is in neither as it is. */
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{([\\w.]+)}");

    private static final Pattern COMMENT = Pattern.compile("(?m)(?:^|\\s)#.*");
    private static final Pattern SCHEME = Pattern.compile("(?:redis|valkey)(?:s|\\+uds)?://.*");
    private static final Pattern PORT = Pattern.compile(".*(?::\\d{1,5}(?:/.*)?|\\+uds://.*)");

    static RedissonFile read(String yaml) {
        Config config;
        try {
            // The line breaks stay, so that the parser's line numbers are the file's.
            config = Config.fromYAML(
                    CODEC.matcher(yaml).replaceAll(codec -> codec.group().replaceAll("[^\\r\\n]", "")));
        } catch (Exception | LinkageError e) {
            // The parser quotes the lines around a fault, indented, and they may hold a password. So no cause either.
            String why = String.valueOf(e.getMessage())
                    .lines()
                    .filter(line -> !line.startsWith("    "))
                    .collect(joining(" "));
            throw new IllegalArgumentException("Redisson cannot read it: " + Text.quote(why));
        }
        if (config == null || !yaml.matches("(?s).*Servers?Config.*")) {
            throw new IllegalArgumentException("expected a Redisson file with a section such as sentinelServersConfig");
        }
        List<String> faults = new ArrayList<>();
        VARIABLE.matcher(COMMENT.matcher(yaml).replaceAll(""))
                .results()
                .filter(variable -> System.getProperty(variable.group(1), System.getenv(variable.group(1))) == null)
                .forEach(variable -> faults.add(
                        variable.group() + " is not set; set it in the environment or as a system property"));
        List<String> addresses = ClientTuning.addresses(config);
        if (addresses.isEmpty()) {
            faults.add("it names no address; add one, such as \"redis://localhost:6379\"");
        }
        addresses.stream()
                .filter(address -> !address.contains("${"))
                .forEach(address -> faultOf(address).ifPresent(faults::add));
        return new RedissonFile(config, List.copyOf(faults));
    }

    private static Optional<String> faultOf(String address) {
        String shown = "the address " + Text.quote(address.replaceFirst("[^/]*@", ""));
        if (address.matches(".*[\\p{Pi}\\p{Pf}„‚].*")) {
            return Optional.of(shown + " has typographic quotes; use plain ones");
        }
        if (!SCHEME.matcher(address).matches()) {
            return Optional.of(shown + " has no scheme; begin it with redis://, or for TLS with rediss://");
        }
        return PORT.matcher(address).matches()
                ? Optional.empty()
                : Optional.of(shown + " has no port; add one, such as :6379");
    }
}
