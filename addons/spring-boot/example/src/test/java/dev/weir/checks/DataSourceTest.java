package dev.weir.checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.RateLimitExceededException;
import dev.weir.cdi.RateLimited;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Weir counts in the application's own pool. */
class DataSourceTest {
    @Component
    static class Mailer {
        @RateLimited(rate = "2/month", key = "global")
        public void send() {}
    }

    @Test
    void itWaitsForTheMigrationsAndAChargeSurvivesARollback(@TempDir Path folder) throws IOException {
        // This would fail if Weir had made its tables first.
        Path script = Files.writeString(
                folder.resolve("schema.sql"),
                "CREATE TABLE orders (id INT); CREATE TABLE weir_schema (version INT PRIMARY KEY);");
        try (SmallApp app = new SmallApp(
                Mailer.class,
                "ratelimit.jdbc.data-source=dataSource",
                "ratelimit.jdbc.timeout=10s",
                "spring.sql.init.mode=always",
                "spring.sql.init.schema-locations=" + script.toUri())) {
            JdbcTemplate sql = app.context.getBean(JdbcTemplate.class);
            Runnable order =
                    () -> app.context.getBean(TransactionTemplate.class).executeWithoutResult(transaction -> {
                        sql.update("INSERT INTO orders VALUES (1)");
                        app.context.getBean(Mailer.class).send();
                        transaction.setRollbackOnly();
                    });
            order.run();
            order.run();

            assertThatThrownBy(order::run).isInstanceOf(RateLimitExceededException.class);
            assertThat(Stream.of("orders", "weir_account")
                            .map(table -> sql.queryForObject("SELECT COUNT(*) FROM " + table, Integer.class)))
                    .containsExactly(0, 1);
            assertThat(app.weir().engine.backend().health().degraded.sum()).isZero();
        }
    }
}
