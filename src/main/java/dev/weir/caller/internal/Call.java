package dev.weir.caller.internal;

import dev.weir.caller.Caller;
import dev.weir.internal.key.IpAddress;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One pass of the filter or one call of a method. It works the client's address out once, and only if asked. */
public final class Call implements Caller {
    private final Request request;
    private final @Nullable Object @Nullable [] arguments;
    private final ClientAddresses addresses;
    private boolean clientKnown;
    private @Nullable IpAddress client;

    public Call(Request request, @Nullable Object @Nullable [] arguments, ClientAddresses addresses) {
        this.request = request;
        this.arguments = arguments;
        this.addresses = addresses;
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
        return Optional.ofNullable(client()).map(addresses::asKey);
    }

    @Override
    public Optional<String> user() {
        return present(request.user());
    }

    @Override
    public boolean hasRole(String role) {
        return request.hasRole(role);
    }

    @Override
    public Optional<String> header(String name) {
        List<String> lines = request.headerLines(name);
        return present(lines.isEmpty() ? null : lines.get(0).strip());
    }

    @Override
    public Optional<String> cookie(String name) {
        return present(request.cookie(name));
    }

    @Override
    public Optional<String> param(String name) {
        return present(request.param(name));
    }

    @Override
    public Optional<Object> attribute(String name) {
        return Optional.ofNullable(request.attribute(name));
    }

    @Override
    public Optional<String> claim(String name) {
        return present(request.claim(name));
    }

    @Override
    public Optional<Object> argument(int position) {
        return Optional.ofNullable(
                arguments != null && position >= 0 && position < arguments.length ? arguments[position] : null);
    }

    private static Optional<String> present(@Nullable String value) {
        return value == null || value.isBlank() ? Optional.empty() : Optional.of(value);
    }
}
