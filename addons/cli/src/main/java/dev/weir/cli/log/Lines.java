package dev.weir.cli.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The lines of one file, which may be gzipped. Unlike a {@code BufferedReader}, it bounds a line and tells a cut one.
 */
final class Lines implements Closeable {
    static final int LONGEST = 64 * 1024;

    /** Of the latest line. */
    long number;

    /** Whether the latest line had its line ending, and was not past the bound. */
    boolean isEnded;

    boolean isTooLong;

    /** Whether a gzipped file has broken off. */
    boolean brokeOff;

    private final FileChannel file;
    private final InputStream in;
    private final byte[] buffer = new byte[LONGEST];
    private int start;
    private int end;
    private boolean afterReturn;

    Lines(Path path) throws IOException {
        this.file = FileChannel.open(path);
        ByteBuffer magic = ByteBuffer.allocate(2);
        file.read(magic, 0);
        InputStream bytes = Channels.newInputStream(file);
        this.in = magic.getShort(0) == 0x1f8b
                ? new GZIPInputStream(new BufferedInputStream(bytes, LONGEST), LONGEST)
                : bytes;
    }

    long bytesRead() throws IOException {
        return file.position();
    }

    @Nullable
    String next() throws IOException {
        isTooLong = false;
        int at = start;
        while (true) {
            at = endOfLineFrom(at);
            if (at == end) {
                isTooLong |= end - start == LONGEST;
                at = end - start == LONGEST ? 200 : end - start;
                if (!refill(at)) {
                    isEnded = false;
                    return at == 0 ? null : take(at, at);
                }
            } else if (at == start && afterReturn && buffer[at] == '\n') {
                afterReturn = false;
                start = ++at;
            } else {
                afterReturn = buffer[at] == '\r';
                isEnded = true;
                return take(at, at + 1);
            }
        }
    }

    /** The end of what has been read, if the line goes on to there. */
    private int endOfLineFrom(int from) {
        for (int at = from; at < end; at++) {
            if (buffer[at] == '\n' || buffer[at] == '\r') {
                return at;
            }
        }
        return end;
    }

    private String take(int to, int next) {
        String line = new String(buffer, start, to - start, UTF_8);
        start = next;
        number++;
        return line;
    }

    private boolean refill(int kept) throws IOException {
        System.arraycopy(buffer, start, buffer, 0, kept);
        start = 0;
        end = kept;
        try {
            end += Math.max(0, in.read(buffer, kept, LONGEST - kept));
        } catch (EOFException e) {
            brokeOff = true;
        }
        return end > kept;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
