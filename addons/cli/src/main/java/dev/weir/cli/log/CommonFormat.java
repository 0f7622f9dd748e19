package dev.weir.cli.log;

import static java.util.stream.Collectors.joining;

import dev.weir.internal.key.IpAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The Common and Combined formats, with whatever servers add: a host or a forwarded-for list in front, and more fields
 * behind. Of those behind, a quoted one that ends with a bare address is taken for forwarded-for.
 */
final class CommonFormat implements LineFormat {
    private final Fields fields;

    /** The most quoted fields that a line has had after its request. */
    private int mostQuoted;

    CommonFormat(Fields fields) {
        this.fields = fields;
    }

    @Override
    public @Nullable LoggedRequest read(String line) {
        int timeEnd = line.indexOf("] ");
        int open = line.indexOf('"');
        timeEnd = open < 0 ? timeEnd : line.lastIndexOf(']', open);
        int time = line.lastIndexOf(" [", timeEnd);
        int close = Fields.find("\" ", line, open + 1);
        if (time < 0 || open < timeEnd || close < 0) {
            return null;
        }
        fields.clear();
        readFront(line.substring(0, time).strip().split(" ", -1));
        fields.put(Fields.Kind.TIME, line.substring(time + 2, timeEnd));
        fields.put(Fields.Kind.REQUEST, line.substring(open + 1, close));
        int statusEnd = line.indexOf(' ', close + 2);
        fields.put(Fields.Kind.STATUS, line.substring(close + 2, statusEnd < 0 ? line.length() : statusEnd));
        return statusEnd >= 0 && readQuoted(line, statusEnd) ? fields.request() : null;
    }

    /**
     * The last address is the peer. The name that identd gave follows it, and then the user's, which may have spaces.
     */
    private void readFront(String[] words) {
        int peer = Math.max(0, words.length - 3);
        while (peer >= 0 && IpAddress.parse(words[peer]) == null) {
            peer--;
        }
        if (peer >= 0) {
            fields.put(Fields.Kind.PEER, words[peer]);
            fields.put(
                    Fields.Kind.USER,
                    String.join(
                            " ",
                            Arrays.asList(words).subList(words.length - peer < 3 ? peer + 1 : peer + 2, words.length)));
        }
        if (peer > 0 && isAddress(words[peer - 1].replace(",", ""))) {
            fields.putHeader(
                    LoggedRequest.FORWARDED,
                    Stream.of(words)
                            .limit(peer)
                            .map(word -> word.replace(",", ""))
                            .collect(joining(",")));
        }
    }

    /** False if the line is cut where a forwarded-for field may have been lost. */
    private boolean readQuoted(String line, int from) {
        List<String> quoted = new ArrayList<>(3);
        for (int open = line.indexOf('"', from), close; open >= 0; open = line.indexOf('"', close + 1)) {
            close = Fields.find("\"", line, open + 1);
            if (close < 0) {
                return quoted.size() < 2 && mostQuoted <= 2;
            }
            quoted.add(line.substring(open + 1, close));
        }
        mostQuoted = Math.max(mostQuoted, quoted.size());
        boolean isCombined = quoted.size() >= 2;
        if (isCombined) {
            fields.putHeader("referer", quoted.get(0));
            fields.putHeader("user-agent", quoted.get(1));
        }
        // The referer and the user agent are the client's to write, and never stand for its address.
        for (String field : quoted.subList(isCombined ? 2 : 0, quoted.size())) {
            if (isAddress(field.substring(field.lastIndexOf(',') + 1).strip())) {
                fields.putHeader(LoggedRequest.FORWARDED, field);
            }
        }
        return true;
    }

    /** One with a port is a virtual host or an upstream server. */
    private static boolean isAddress(String text) {
        IpAddress address = IpAddress.parse(text);
        return address != null && !(address.isIpv4() && text.matches("[\\d.]+:\\d+"));
    }
}
