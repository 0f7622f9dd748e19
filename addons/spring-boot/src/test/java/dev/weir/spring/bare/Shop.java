package dev.weir.spring.bare;

import dev.weir.cdi.RateLimited;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** It runs on Spring MVC and on WebFlux alike. */
@SpringBootApplication
@RestController
public class Shop {
    public static void main(String[] arguments) {
        SpringApplication.run(Shop.class, arguments);
    }

    @GetMapping("/api/search")
    public String search() {
        return "found";
    }

    @RateLimited(rate = "1/h", key = "user|ip")
    @GetMapping("/export")
    public String export() {
        return "exported";
    }
}
