package dev.weir.servlet.internal;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** A body that Weir has read, and after it whatever was too much to keep. */
final class ReplayedInput extends ServletInputStream {
    private final ByteArrayInputStream kept;
    private final @Nullable ServletInputStream rest;
    private final HttpServletRequest request;

    ReplayedInput(byte[] kept, @Nullable ServletInputStream rest, HttpServletRequest request) {
        this.kept = new ByteArrayInputStream(kept);
        this.rest = rest;
        this.request = request;
    }

    private InputStream source() {
        return rest == null || kept.available() > 0 ? kept : rest;
    }

    @Override
    public int read() throws IOException {
        return source().read();
    }

    @Override
    public int read(byte[] into, int from, int length) throws IOException {
        return source().read(into, from, length);
    }

    @Override
    public int available() throws IOException {
        return source().available();
    }

    @Override
    public boolean isFinished() {
        return kept.available() == 0 && (rest == null || rest.isFinished());
    }

    @Override
    public boolean isReady() {
        return rest == null || kept.available() > 0 || rest.isReady();
    }

    @Override
    public void setReadListener(ReadListener listener) {
        if (rest != null) {
            rest.setReadListener(listener);
            return;
        }
        request.getAsyncContext().start(() -> {
            try {
                if (!isFinished()) {
                    listener.onDataAvailable();
                }
                listener.onAllDataRead();
            } catch (IOException | RuntimeException e) {
                listener.onError(e);
            }
        });
    }
}
