package dev.weir.shop;

import java.security.Principal;
import java.util.List;
import java.util.concurrent.Callable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api")
class ApiController {
    private final ExchangeRates rates;
    private final Receipts receipts;

    ApiController(ExchangeRates rates, Receipts receipts) {
        this.rates = rates;
        this.receipts = receipts;
    }

    @GetMapping("/orders")
    List<String> orders(Principal user) {
        return List.of("an order of " + user.getName());
    }

    @PostMapping("/receipts")
    void mailReceipt(Principal user) {
        receipts.mail(user.getName());
    }

    @GetMapping("/rates/{currency}")
    Callable<String> rate(@PathVariable String currency) {
        return () -> rates.of(currency);
    }
}
