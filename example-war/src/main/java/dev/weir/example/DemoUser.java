package dev.weir.example;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The demo's made-up accounts. A real application has its server or an identity provider sign users in. */
enum DemoUser {
    ALICE("sales", "free"),
    BOB("sales", "pro"),
    CAROL("support", "free"),
    OPERATOR("operations", "free");

    final String department;
    final String plan;

    DemoUser(String department, String plan) {
        this.department = department;
        this.plan = plan;
    }

    static Optional<DemoUser> signIn(@Nullable String name, @Nullable String password) {
        return Stream.of(values())
                .filter(user -> user.name().equalsIgnoreCase(name) && "demo".equals(password))
                .findFirst();
    }

    String userName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
