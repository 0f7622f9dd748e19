package dev.weir.shop;

import dev.weir.cdi.RateLimited;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;

@Service
public class Receipts {
    private static final Logger LOGGER = LoggerFactory.getLogger(Receipts.class);

    @Async
    @RateLimited(value = "receipts", rate = "${shop.limits.receipts:unlimited}", key = "user")
    public void mail(String user) {
        LOGGER.info("A receipt is on its way to {}", user);
    }
}
