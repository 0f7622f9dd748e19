package dev.weir.cli;

import dev.weir.internal.key.CallerId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gives each caller a number, so that what is kept of a million of them fits in arrays. */
final class Callers {
    private final Map<String, Integer> numbers = new HashMap<>();
    private final List<String> ids = new ArrayList<>();

    int numberOf(CallerId caller) {
        return numbers.computeIfAbsent(caller.toString(), id -> {
            ids.add(id);
            return ids.size() - 1;
        });
    }

    String idOf(int number) {
        return ids.get(number);
    }
}
