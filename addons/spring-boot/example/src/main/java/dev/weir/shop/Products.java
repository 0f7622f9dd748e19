package dev.weir.shop;

import dev.weir.cdi.RateLimited;
import java.util.List;
import org.springframework.data.repository.ListCrudRepository;

public interface Products extends ListCrudRepository<Product, Long> {
    /** It reads the whole table, so each address gets only a few. */
    @RateLimited(rate = "${shop.limits.search:unlimited}")
    List<Product> findByNameContaining(String text);
}
