package dev.weir.shop;

import dev.weir.cdi.RateLimited;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.service.annotation.GetExchange;

/** A bank's API, which allows the whole shop only so many calls. */
public interface ExchangeRates {
    @GetExchange("/rates/{currency}")
    @RateLimited(value = "bank", rate = "${shop.limits.bank:unlimited}", key = "global")
    String of(@PathVariable String currency);
}
