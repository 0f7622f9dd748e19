package dev.weir.caller.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.caller.KeyResolver;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.key.KeyTerm;
import dev.weir.internal.support.ThrottledLog;
import java.security.Principal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A key expression, ready to be read from calls. */
final class KeyReader {
    private record Part(KeyTerm term, Function<Call, Optional<String>> source) {}

    private final List<List<Part>> alternatives;
    private final ThrottledLog failures = new ThrottledLog();

    KeyReader(KeyExpression expression, Map<String, KeyResolver> resolvers) {
        this.alternatives = expression.alternatives().stream()
                .map(terms -> terms.stream()
                        .map(term -> new Part(term, source(term, resolvers)))
                        .toList())
                .toList();
    }

    private static Function<Call, Optional<String>> source(KeyTerm term, Map<String, KeyResolver> resolvers) {
        String name = term.name();
        return switch (term.source()) {
            case GLOBAL -> call -> Optional.of("global");
            case IP -> Call::address;
            case USER -> Call::user;
            case HEADER -> call -> call.header(name);
            case COOKIE -> call -> call.cookie(name);
            case PARAM -> call -> call.param(name);
            case CLAIM -> call -> call.claim(name);
            case ATTRIBUTE -> call -> call.attribute(name).map(KeyReader::text);
            case ARG -> {
                ArgumentPath path = new ArgumentPath(name);
                yield call -> Optional.ofNullable(path.read(call)).map(KeyReader::text);
            }
            case RESOLVER -> requireNonNull(resolvers.get(name))::resolve;
        };
    }

    private static String text(Object value) {
        if (value instanceof char[] letters) {
            return new String(letters);
        }
        return value instanceof Principal principal ? principal.getName() : value.toString();
    }

    /** The caller. With no alternative present it is the client's address, or else one key for all such calls. */
    CallerId identify(Call call) {
        CallerId found = firstPresent(call, KeyTerm::identify, CallerId::join);
        return found != null ? found : new CallerId("ip", call.address().orElse("unknown"));
    }

    /** The plain value, for naming a plan. */
    @Nullable
    String value(Call call) {
        return firstPresent(call, KeyTerm::normalize, parts -> String.join("-", parts));
    }

    private <T> @Nullable T firstPresent(Call call, BiFunction<KeyTerm, String, T> convert, Function<List<T>, T> join) {
        for (List<Part> parts : alternatives) {
            List<T> values = new ArrayList<>(parts.size());
            for (Part part : parts) {
                String value = read(part, call);
                if (value == null || value.isBlank()) {
                    break;
                }
                values.add(convert.apply(part.term, value));
            }
            if (values.size() == parts.size()) {
                return join.apply(values);
            }
        }
        return null;
    }

    /** A source runs the application's code. If that fails, the request is still served and still limited. */
    private @Nullable String read(Part part, Call call) {
        try {
            return part.source.apply(call).orElse(null);
        } catch (BadCallException e) {
            throw e;
        } catch (RuntimeException e) {
            failures.warn("The key source " + part.term + " threw, and counts as missing", e);
            return null;
        }
    }
}
