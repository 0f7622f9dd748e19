package dev.weir.example;

import dev.weir.caller.Caller;
import dev.weir.caller.KeyResolver;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.Map;
import java.util.Optional;

/** Stands in for the application's own table of customers, and shows it to Weir as two key sources. */
final class Customers {
    /** {@code rates} is empty for a customer on the standard terms. */
    private record Customer(String id, String rates) {}

    private static final Map<String, Customer> BY_API_KEY =
            Map.of("demo-acme", new Customer("acme", "5000/month"), "demo-globex", new Customer("globex", ""));

    private Customers() {}

    private static Optional<Customer> find(Caller caller) {
        return caller.header("X-Api-Key").map(BY_API_KEY::get);
    }

    /** Who is calling. It is not the API key, so a new key keeps the customer's usage. */
    @ApplicationScoped
    public static class Id implements KeyResolver {
        @Override
        public String name() {
            return "customer";
        }

        @Override
        public Optional<String> resolve(Caller caller) {
            return find(caller).map(Customer::id);
        }
    }

    /** What that customer has negotiated. */
    @ApplicationScoped
    public static class Contract implements KeyResolver {
        @Override
        public String name() {
            return "contract";
        }

        @Override
        public Optional<String> resolve(Caller caller) {
            return find(caller).map(Customer::rates);
        }
    }
}
