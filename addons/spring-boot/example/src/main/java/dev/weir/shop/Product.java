package dev.weir.shop;

import org.springframework.data.annotation.Id;

public record Product(@Id long id, String name, int cents) {}
