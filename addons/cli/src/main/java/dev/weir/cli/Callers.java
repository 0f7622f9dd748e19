package dev.weir.cli;

import dev.weir.internal.key.CallerId;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Gives each caller a number, so that what is kept of a million of them fits in arrays. It keeps no object for a caller:
 * a map's four would take a fifth of a 512 MB heap, and finding them in it more time than the decision.
 */
final class Callers {
    /** Unknown to those who wrote the log's requests, so they cannot choose names that all hash alike. */
    private final long multiplier = ThreadLocalRandom.current().nextLong() | 1;

    /** All ids end to end. A caller's runs from its own start to that of the next number. */
    private final StringBuilder ids = new StringBuilder();

    private final Counts starts = new Counts();
    private int count;

    /** A hash table, at most half full. A place holds an id's hash and, below it, one more than its number; or zero. */
    private long[] places = new long[16];

    int numberOf(CallerId caller) {
        String id = caller.toString();
        int hash = hash(id);
        int place = hash & (places.length - 1);
        for (; places[place] != 0; place = after(place)) {
            int number = (int) places[place] - 1;
            if (hashIn(places[place]) == hash && idOf(number).equals(id)) {
                return number;
            }
        }
        starts.set(++count, ids.append(id).length());
        places[place] = ((long) hash << Integer.SIZE) | count;
        if (count > places.length / 2) {
            grow();
        }
        return count - 1;
    }

    String idOf(int number) {
        return ids.substring(starts.get(number), starts.get(number + 1));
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

    private int hash(String id) {
        long hash = 0;
        for (int i = 0; i < id.length(); i++) {
            hash = Long.rotateLeft((hash + id.charAt(i)) * multiplier, Integer.SIZE);
        }
        return (int) hash;
    }
}
