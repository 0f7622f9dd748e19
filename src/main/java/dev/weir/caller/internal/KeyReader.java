package dev.weir.caller.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.caller.KeyResolver;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.key.KeyTerm;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.ThrottledLog;
import dev.weir.internal.support.Warnings;
import java.security.Principal;
import java.util.ArrayList;
import java.util.Arrays;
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
    private final String policy;
    private final Warnings warnings;
    private final ThrottledLog failures = new ThrottledLog();

    KeyReader(
            KeyExpression expression,
            Map<String, KeyResolver> resolvers,
            PolicyRoutes routes,
            String policy,
            Warnings warnings) {
        this.policy = policy;
        this.warnings = warnings;
        this.alternatives = expression.alternatives().stream()
                .map(terms -> terms.stream()
                        .map(term -> new Part(term, source(term, resolvers, routes)))
                        .toList())
                .toList();
    }

    private Function<Call, Optional<String>> source(
            KeyTerm term, Map<String, KeyResolver> resolvers, PolicyRoutes routes) {
        String name = term.name();
        return switch (term.source()) {
            case GLOBAL -> call -> Optional.of("global");
            case IP -> Call::address;
            case USER -> Call::user;
            case HEADER -> call -> call.header(name);
            case COOKIE -> call -> call.cookie(name);
            case PARAM -> call -> call.param(name, term.isTypedName());
            case BASIC -> Call::basicName;
            case PATH -> call -> routes.variable(call, name);
            case ROUTE -> routes::route;
            // The settings allow it only beside urls, which no rule applies.
            case HOST -> call -> Optional.empty();
            case ROLE -> call -> Optional.of(name).filter(call::hasRole);
            case CLAIM -> call -> call.claim(name);
            case ATTRIBUTE -> call -> call.attribute(name).map(value -> text(term, value));
            case ARG -> {
                ArgumentPath path = new ArgumentPath(name);
                yield call -> Optional.ofNullable(path.read(call)).map(value -> text(term, value));
            }
            case RESOLVER -> {
                KeyResolver resolver = requireNonNull(resolvers.get(name));
                yield call -> call.resolve(resolver);
            }
        };
    }

    private String text(KeyTerm term, Object value) {
        if (value instanceof char[] letters) {
            return new String(letters);
        }
        if (value.getClass().isArray()) {
            return Arrays.deepToString(new Object[] {value});
        }
        String text = value instanceof Principal principal ? principal.getName() : value.toString();
        if (text != null
                && text.startsWith(value.getClass().getName())
                && text.endsWith("@" + Integer.toHexString(System.identityHashCode(value)))) {
            warn(
                    term,
                    "is a " + value.getClass().getName() + ", which has no toString of its own, so each object is"
                            + " another caller. Give it one, or name a property of it.");
        }
        return text;
    }

    /** The caller; null if no alternative is present. With {@code mustRead}, a source that throws ends the call. */
    @Nullable
    CallerId identify(Call call, boolean mustRead) {
        return firstPresent(call, mustRead, KeyTerm::identify, CallerId::join);
    }

    /** The plain value, for naming a plan or a listed caller. */
    @Nullable
    String value(Call call) {
        return firstPresent(call, false, KeyTerm::normalize, parts -> String.join("-", parts));
    }

    private <T> @Nullable T firstPresent(
            Call call, boolean mustRead, BiFunction<KeyTerm, String, T> convert, Function<List<T>, T> join) {
        for (List<Part> parts : alternatives) {
            List<T> values = new ArrayList<>(parts.size());
            for (Part part : parts) {
                String value = read(part, call, mustRead);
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
    private @Nullable String read(Part part, Call call, boolean mustRead) {
        try {
            return part.source.apply(call).orElse(null);
        } catch (BadCallException e) {
            throw e;
        } catch (RuntimeException e) {
            warn(
                    part.term,
                    e instanceof LeftBehindException
                            ? String.valueOf(e.getMessage())
                            : "threw " + e.getClass().getName()
                                    + ", so the caller was not known. The log has the exception.");
            failures.warn("The key source " + part.term + " threw", e);
            if (mustRead) {
                throw new RateLimiterUnavailableException("The caller could not be identified.", e);
            }
            return null;
        }
    }

    private void warn(KeyTerm term, String fault) {
        warnings.add(
                policy + " " + term,
                () -> "in policy " + Text.quote(policy) + ", the key source " + term + " " + fault);
    }
}
