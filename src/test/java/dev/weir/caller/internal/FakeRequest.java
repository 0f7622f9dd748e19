package dev.weir.caller.internal;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** A request from a map whose keys are spelt like key sources. Header lines are parted by "||". */
record FakeRequest(Map<String, String> values) implements Request {
    @Override
    public String peer() {
        return values.get("ip");
    }

    @Override
    public List<String> headerLines(String name) {
        String lines = values.get("header:" + name.toLowerCase(Locale.ROOT));
        return lines == null ? List.of() : List.of(lines.split("\\|\\|", -1));
    }

    @Override
    public String user() {
        return values.get("user");
    }

    @Override
    public boolean hasRole(String role) {
        return role.equals(values.get("role"));
    }

    @Override
    public Map<String, String> cookies() {
        return values.keySet().stream()
                .filter(name -> name.startsWith("cookie:"))
                .collect(Collectors.toMap(name -> name.substring("cookie:".length()), values::get));
    }

    @Override
    public Object attribute(String name) {
        return values.get("attribute:" + name);
    }

    @Override
    public String claim(String name) {
        return values.get("claim:" + name);
    }
}
