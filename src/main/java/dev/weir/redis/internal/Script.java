package dev.weir.redis.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.weir.internal.support.Resources;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.stream.Stream;

/** A Lua script, joined from files of {@code lua/}, with the digest that Redis knows it by. */
record Script(String source, String sha) {

    /** The scripts of a store. */
    record Library(
            Script decide,
            Script probe,
            Script overrides,
            Script callerOverrides,
            Script usage,
            Script board,
            Script redissonWait) {
        static Library load() {
            return withClock(read("clock"));
        }

        /** {@code clock} is Lua that defines {@code now}. */
        static Library withClock(String clock) {
            return new Library(
                    join(
                            clock,
                            "input",
                            "arithmetic",
                            "storage",
                            "sliding-window",
                            "fixed-window",
                            "token-bucket",
                            "ban-state",
                            "slots",
                            "notices",
                            "requests",
                            "changes",
                            "decide"),
                    join(clock, "probe"),
                    join(clock, "live-overrides", "overrides"),
                    join(clock, "live-overrides", "caller-overrides"),
                    join("", "usage"),
                    join(clock, "live-overrides", "board"),
                    join("", "redisson-wait"));
        }
    }

    static Object[] arguments(Object... values) {
        return Stream.of(values).map(value -> value.toString().getBytes(UTF_8)).toArray();
    }

    private static Script join(String clock, String... names) {
        String source = Stream.of(names).map(Script::read).collect(joining("\n", clock + "\n", ""));
        try {
            return new Script(
                    source,
                    HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(source.getBytes(UTF_8))));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String read(String name) {
        return new String(Resources.read(Script.class, "/dev/weir/lua/" + name + ".lua"), UTF_8);
    }
}
