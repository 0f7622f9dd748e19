package dev.weir.shop;

import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class ProductsController {
    private final Catalog catalog;

    ProductsController(Catalog catalog) {
        this.catalog = catalog;
    }

    @GetMapping("/products")
    List<Product> all() {
        return catalog.all();
    }

    @GetMapping("/products/search")
    List<Product> search(@RequestParam String text) {
        return catalog.search(text);
    }
}
