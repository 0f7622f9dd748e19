package dev.weir.caller.internal;

import dev.weir.caller.Caller;
import dev.weir.caller.KeyResolver;
import dev.weir.internal.key.IpAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One pass of the filter or one call of a method. It works the client's address out once, and only if asked. */
public final class Call implements Caller {
    private final Request request;
    private final @Nullable Object @Nullable [] arguments;
    private final ClientAddresses addresses;
    private String policy = "";
    private @Nullable List<Miss> misses;
    /** Answers that hold for this call alone. */
    private @Nullable Map<KeyResolver, Resolved> resolvedHere;
    /** What the resolver that is running has read. */
    private @Nullable List<Predicate<Request>> reads;

    private boolean readsArguments;
    private boolean isAhead;
    private boolean clientKnown;
    private @Nullable IpAddress client;
    private @Nullable String address;

    public Call(Request request, @Nullable Object @Nullable [] arguments, ClientAddresses addresses) {
        this.request = request;
        this.arguments = arguments;
        this.addresses = addresses;
    }

    /** A look at a request before the application's filters have all run. What a resolver answers then is not kept. */
    public static Call ahead(Request request, ClientAddresses addresses) {
        Call call = new Call(request, null, addresses);
        call.isAhead = true;
        return call;
    }

    /** From now on, what a later filter could still supply is noted in a list, for this policy. */
    public void noteMisses(String ofPolicy, List<Miss> into) {
        policy = ofPolicy;
        misses = into;
    }

    private <T> Optional<T> noted(Optional<T> value, String what, Predicate<Request> isPresentIn) {
        if (value.isEmpty() && misses != null) {
            misses.add(new Miss(policy, what, isPresentIn));
        }
        return value;
    }

    /** Runs a resolver, unless it has answered for this request or this call already. */
    Optional<String> resolve(KeyResolver resolver) {
        resolvedHere = resolvedHere == null ? new HashMap<>() : resolvedHere;
        return resolvedHere.computeIfAbsent(resolver, this::resolveForRequest).answer();
    }

    private Resolved resolveForRequest(KeyResolver resolver) {
        Resolved known = request.resolved().get(resolver);
        if (known != null && known.holdsFor(request)) {
            return known;
        }
        List<Predicate<Request>> read = new ArrayList<>();
        reads = read;
        readsArguments = false;
        Resolved answer;
        try {
            answer = new Resolved(resolver.resolve(this), null, read);
        } catch (RuntimeException e) {
            answer = new Resolved(Optional.empty(), e, read);
        } finally {
            reads = null;
        }
        if (!readsArguments && !isAhead) {
            request.resolved().put(resolver, answer);
        }
        return answer;
    }

    /** Reads something that a filter can change. */
    private <T> T read(Function<Request, T> part) {
        T value = part.apply(request);
        if (reads != null) {
            reads.add(later -> Objects.equals(part.apply(later), value));
        }
        return value;
    }

    /** A request has a peer, even if that is no address. */
    boolean isOutsideRequest() {
        return request.peer() == null && request.headerNames().isEmpty();
    }

    @Nullable
    IpAddress client() {
        if (!clientKnown) {
            client = addresses.of(request);
            clientKnown = true;
        }
        return client;
    }

    @Override
    public Optional<String> address() {
        IpAddress known = client();
        if (address == null && known != null) {
            address = addresses.asKey(known);
        }
        return Optional.ofNullable(address);
    }

    @Override
    public Optional<String> user() {
        return noted(read(from -> present(from.user())), "the user", later -> later.user() != null);
    }

    @Override
    public boolean hasRole(String role) {
        boolean has = read(from -> from.hasRole(role));
        if (!has && misses != null && request.user() == null) {
            misses.add(new Miss(policy, "the user's roles", later -> later.user() != null));
        }
        return has;
    }

    @Override
    public Optional<String> header(String name) {
        List<String> lines = read(from -> from.headerLines(name));
        return present(lines.isEmpty() ? null : lines.get(0).strip());
    }

    @Override
    public Optional<String> cookie(String name) {
        return present(request.cookies().get(name));
    }

    @Override
    public Optional<String> param(String name) {
        return param(name, false);
    }

    /** See {@link Params#values} for {@code strict}. */
    Optional<String> param(String name, boolean strict) {
        List<String> values = request.params().values(name, strict);
        if (values.stream().distinct().count() > 1) {
            throw new BadCallException(400, "The parameter " + name + " has conflicting values.");
        }
        return present(values.isEmpty() ? null : values.get(0));
    }

    Optional<String> basicName() {
        return present(BasicName.in(request));
    }

    @Nullable
    RequestTarget target() {
        return request.target();
    }

    @Override
    public Optional<Object> attribute(String name) {
        return noted(
                read(from -> Optional.ofNullable(from.attribute(name))),
                "a request attribute",
                later -> later.attribute(name) != null);
    }

    @Override
    public Optional<String> claim(String name) {
        return noted(read(from -> present(from.claim(name))), "a claim", later -> later.claim(name) != null);
    }

    @Override
    public Optional<Object> argument(int position) {
        readsArguments = true;
        return Optional.ofNullable(
                arguments != null && position >= 0 && position < arguments.length ? arguments[position] : null);
    }

    private static Optional<String> present(@Nullable String value) {
        return value == null || value.isBlank() ? Optional.empty() : Optional.of(value);
    }
}
