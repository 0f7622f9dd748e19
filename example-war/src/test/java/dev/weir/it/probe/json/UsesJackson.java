package dev.weir.it.probe.json;

import com.fasterxml.jackson.annotation.JsonProperty;

public class UsesJackson {
    @JsonProperty("renamed")
    public String field;
}
