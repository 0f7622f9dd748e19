package dev.weir.shop;

import java.util.List;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.stereotype.Service;

@Service
public class Catalog {
    private final Products products;

    Catalog(Products products) {
        this.products = products;
    }

    @Cacheable("products")
    public List<Product> all() {
        return products.findAll();
    }

    public List<Product> search(String text) {
        return products.findByNameContaining(text);
    }
}
