package dev.weir.stacks.app;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import reactor.blockhound.BlockHound;

/** The application that the suite runs on Tomcat, and on WebFlux with Spring Cloud Gateway. */
@SpringBootApplication
public class Probe {
    public static void main(String[] arguments) {
        if (Boolean.getBoolean("blockhound")) {
            BlockHound.builder()
                    .loadIntegrations()
                    // Weir's warnings, and the framework's own lines, go to a console.
                    .allowBlockingCallsInside("ch.qos.logback.classic.Logger", "callAppenders")
                    .blockingMethodCallback(method -> new Error("BLOCKED " + method).printStackTrace())
                    .install();
        }
        SpringApplication.run(Probe.class, arguments);
    }

    /** Many applications have one, and it must not turn a refusal into a 500. */
    @RestControllerAdvice
    static class CatchAll {
        @ExceptionHandler
        ResponseEntity<String> fail(Exception thrown) {
            return ResponseEntity.internalServerError().body(thrown.toString());
        }
    }
}
