package dev.weir.servlet.internal;

import static dev.weir.http.internal.BodyFields.LARGEST_BODY;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A request's body, of which the first bytes are kept so that Weir and the application can both read them, in either
 * order. Until Weir asks for the whole, the application's reads go straight to the container, blocking or not as they
 * would.
 */
final class BodyInput extends ServletInputStream {

    private static final int FIRST_BYTES = 1024;

    private final ServletInputStream source;
    private final HttpServletRequest request;

    /** One byte more than the largest body is kept, to show that there was more. */
    private byte[] kept = new byte[0];

    /** Nothing is kept of a body that says it is too large. */
    private final boolean isTooLong;

    private int length;
    private int position;
    private boolean ended;
    private volatile boolean listensToSource;
    private final AtomicBoolean toldOfEnd = new AtomicBoolean();

    BodyInput(ServletInputStream source, HttpServletRequest request) {
        this.source = source;
        this.request = request;
        this.isTooLong = request.getContentLengthLong() > LARGEST_BODY;
    }

    /** The body, if all of it has been read and kept. */
    @Nullable
    ByteBuffer whole() {
        return ended && !isTooLong && length <= LARGEST_BODY ? ByteBuffer.wrap(kept, 0, length) : null;
    }

    /** Reads ahead of the application, to the end or to where the body is too large. */
    void readAhead() throws IOException {
        while (!ended && length <= LARGEST_BODY) {
            makeRoom(1);
            int count = source.read(kept, length, kept.length - length);
            length += Math.max(0, count);
            ended = count < 0;
        }
    }

    /** Grows with what has arrived, not with what the client says that it will send. */
    private void makeRoom(int count) {
        if (length + count > kept.length) {
            int doubled = Math.max(FIRST_BYTES, Math.max(length + count, 2 * kept.length));
            kept = Arrays.copyOf(kept, doubled >= LARGEST_BODY ? LARGEST_BODY + 1 : doubled);
        }
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) <= 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int from, int most) throws IOException {
        if (position < length) {
            int count = Math.min(most, length - position);
            System.arraycopy(kept, position, into, from, count);
            position += count;
            return count;
        }
        int count = ended && !listensToSource ? -1 : source.read(into, from, most);
        int keep = isTooLong ? 0 : Math.min(count, LARGEST_BODY + 1 - length);
        if (keep > 0) {
            makeRoom(keep);
            System.arraycopy(into, from, kept, length, keep);
            length += keep;
            position = length;
        }
        ended = count < 0 || (length <= LARGEST_BODY && length == request.getContentLengthLong());
        return count;
    }

    @Override
    public int available() throws IOException {
        return position < length || ended ? length - position : source.available();
    }

    @Override
    public boolean isFinished() {
        return position == length && (ended || source.isFinished());
    }

    @Override
    public boolean isReady() {
        // Undertow tells a listener of the end only from within this call.
        return position < length || ((listensToSource || !ended) && !toldOfEnd.get() && source.isReady());
    }

    /** The container knows nothing of the bytes that Weir has read ahead, so the listener is told of those here. */
    @Override
    public void setReadListener(ReadListener listener) {
        ReadListener afterKept = new ReadListener() {
            @Override
            public void onDataAvailable() throws IOException {
                listener.onDataAvailable();
            }

            @Override
            public void onAllDataRead() throws IOException {
                // Payara reports the end again whenever it is asked for more.
                if (toldOfEnd.getAndSet(true)) {
                    return;
                }
                if (position < length) {
                    listener.onDataAvailable();
                }
                listener.onAllDataRead();
            }

            @Override
            public void onError(Throwable failure) {
                listener.onError(failure);
            }
        };
        if (!ended) {
            listensToSource = true;
            source.setReadListener(afterKept);
            return;
        }
        request.getAsyncContext().start(() -> {
            try {
                afterKept.onAllDataRead();
            } catch (IOException | RuntimeException e) {
                listener.onError(e);
            }
        });
    }
}
