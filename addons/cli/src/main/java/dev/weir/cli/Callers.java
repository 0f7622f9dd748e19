package dev.weir.cli;

import dev.weir.internal.key.CallerId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Gives each caller a number, so that what is kept of a million of them fits in arrays. It keeps no object for a caller:
 * a map's four would take a fifth of a 512 MB heap, and finding them in it more time than the decision.
 */
final class Callers {
    /** Unknown to those who wrote the log's requests, so they cannot choose names that all hash alike. */
    private final long multiplier = ThreadLocalRandom.current().nextLong() | 1;

    /** Few kinds, such as {@code ip}, are shared by all callers. */
    private final List<String> kinds = new ArrayList<>();

    /** Each caller as the number of its kind and then its value, from its own start to that of the next caller. */
    private final StringBuilder ids = new StringBuilder();

    private final Counts starts = new Counts();
    private int count;

    /** A hash table, at most half full. A place holds an id's hash and, below it, one more than its number; or zero. */
    private long[] places = new long[16];

    int numberOf(CallerId caller) {
        if (!kinds.contains(caller.kind())) {
            kinds.add(caller.kind());
        }
        char kind = (char) kinds.indexOf(caller.kind());
        int hash = hash(kind, caller.value());
        int place = hash & (places.length - 1);
        for (; places[place] != 0; place = after(place)) {
            int number = (int) places[place] - 1;
            if (hashIn(places[place]) == hash && is(number, kind, caller.value())) {
                return number;
            }
        }
        starts.set(++count, ids.append(kind).append(caller.value()).length());
        places[place] = ((long) hash << Integer.SIZE) | count;
        if (count > places.length / 2) {
            grow();
        }
        return count - 1;
    }

    String idOf(int number) {
        int start = starts.get(number);
        return new CallerId(kinds.get(ids.charAt(start)), ids.substring(start + 1, starts.get(number + 1))).toString();
    }

    private boolean is(int number, char kind, String value) {
        int start = starts.get(number);
        return ids.charAt(start) == kind
                && ids.substring(start + 1, starts.get(number + 1)).equals(value);
    }

    private void grow() {
        long[] old = places;
        places = new long[old.length * 2];
        for (long entry : old) {
            if (entry != 0) {
                int place = hashIn(entry) & (places.length - 1);
                while (places[place] != 0) {
                    place = after(place);
                }
                places[place] = entry;
            }
        }
    }

    private int after(int place) {
        return (place + 1) & (places.length - 1);
    }

    private static int hashIn(long entry) {
        return (int) (entry >>> Integer.SIZE);
    }

    private int hash(char kind, String value) {
        long hash = kind;
        for (int i = 0; i < value.length(); i++) {
            hash = Long.rotateLeft((hash + value.charAt(i)) * multiplier, Integer.SIZE);
        }
        return (int) hash;
    }
}
