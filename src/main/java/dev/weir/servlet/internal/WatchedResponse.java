package dev.weir.servlet.internal;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * Tells {@link ResponseEnd} just before the client can see that a response is complete. A container says so only
 * afterwards, when that client's next request may already have found its own slot still taken. Every byte goes straight
 * through.
 */
final class WatchedResponse extends HttpServletResponseWrapper {
    private interface Output {
        void run() throws IOException;
    }

    private final ResponseEnd end;
    private final boolean isHead;
    private long declaredLength = Long.MAX_VALUE;
    private long written;
    private @Nullable Bytes bytes;
    private @Nullable Letters letters;

    private WatchedResponse(HttpServletResponse response, ResponseEnd end, boolean isHead) {
        super(response);
        this.end = end;
        this.isHead = isHead;
    }

    static HttpServletResponse wrap(HttpServletResponse response, ResponseEnd end, HttpServletRequest request) {
        boolean watched = response instanceof WatchedResponse
                || (response instanceof ServletResponseWrapper wrapper && wrapper.isWrapperFor(WatchedResponse.class));
        return watched
                ? response
                : new WatchedResponse(response, end, request.getMethod().equals("HEAD"));
    }

    private void write(long count, Output output) throws IOException {
        written += count;
        send(written >= declaredLength, output);
    }

    private void flush(Output output) throws IOException {
        send(
                written >= declaredLength || isHead || getStatus() == SC_NO_CONTENT || getStatus() == SC_NOT_MODIFIED,
                output);
    }

    private void send(boolean isLast, Output output) throws IOException {
        if (isLast) {
            end.comesWith(getStatus());
        }
        try {
            output.run();
        } catch (IOException e) {
            end.clientIsGone();
            throw e;
        }
    }

    @Override
    public void setContentLength(int length) {
        setContentLengthLong(length);
    }

    @Override
    public void setContentLengthLong(long length) {
        declare(length);
        super.setContentLengthLong(length);
    }

    private void declare(long length) {
        declaredLength = length < 0 ? Long.MAX_VALUE : length;
        if (written > 0 && written >= declaredLength) {
            end.comesWith(getStatus());
        }
    }

    private void note(String header, @Nullable String value) {
        if ("Content-Length".equalsIgnoreCase(header)) {
            declare(value != null && value.matches("\\d{1,18}") ? Long.parseLong(value) : -1);
        }
    }

    @Override
    public void setHeader(String name, @Nullable String value) {
        note(name, value);
        super.setHeader(name, value);
    }

    @Override
    public void addHeader(String name, @Nullable String value) {
        note(name, value);
        super.addHeader(name, value);
    }

    @Override
    public void setIntHeader(String name, int value) {
        note(name, Integer.toString(value));
        super.setIntHeader(name, value);
    }

    @Override
    public void reset() {
        super.reset();
        written = 0;
        declaredLength = Long.MAX_VALUE;
    }

    @Override
    public void resetBuffer() {
        super.resetBuffer();
        written = 0;
    }

    @Override
    public void flushBuffer() throws IOException {
        flush(super::flushBuffer);
    }

    /** A status that has gone out stands, and the container is about to refuse this one. */
    private void endsWith(int status) {
        if (!isCommitted()) {
            end.comesWith(status);
        }
    }

    @Override
    public void sendRedirect(String location) throws IOException {
        endsWith(SC_FOUND);
        super.sendRedirect(location);
    }

    @Override
    public void sendError(int status) throws IOException {
        endsWith(status);
        super.sendError(status);
    }

    @Override
    public void sendError(int status, String message) throws IOException {
        endsWith(status);
        super.sendError(status, message);
    }

    @Override
    public ServletOutputStream getOutputStream() throws IOException {
        ServletOutputStream target = super.getOutputStream();
        bytes = bytes != null && bytes.target.equals(target) ? bytes : new Bytes(target);
        return bytes;
    }

    @Override
    public PrintWriter getWriter() throws IOException {
        PrintWriter target = super.getWriter();
        letters = letters != null && letters.target.equals(target) ? letters : new Letters(target);
        return letters.printer;
    }

    private final class Bytes extends ServletOutputStream {
        final ServletOutputStream target;

        Bytes(ServletOutputStream target) {
            this.target = target;
        }

        @Override
        public void write(int b) throws IOException {
            WatchedResponse.this.write(1, () -> target.write(b));
        }

        @Override
        public void write(byte[] from, int offset, int length) throws IOException {
            WatchedResponse.this.write(length, () -> target.write(from, offset, length));
        }

        @Override
        public void flush() throws IOException {
            WatchedResponse.this.flush(target::flush);
        }

        @Override
        public void close() throws IOException {
            send(true, target::close);
        }

        @Override
        public boolean isReady() {
            return target.isReady();
        }

        @Override
        public void setWriteListener(WriteListener listener) {
            target.setWriteListener(listener);
        }
    }

    private final class Letters extends Writer {
        final PrintWriter target;
        final PrintWriter printer = new PrintWriter(this);
        private final Charset charset = Charset.forName(getCharacterEncoding());

        Letters(PrintWriter target) {
            this.target = target;
        }

        @Override
        public void write(char[] from, int offset, int length) throws IOException {
            WatchedResponse.this.write(
                    charset.encode(CharBuffer.wrap(from, offset, length)).remaining(),
                    () -> target.write(from, offset, length));
        }

        /** A {@code PrintWriter} hides its failures, and {@code checkError} flushes. */
        @Override
        public void flush() throws IOException {
            WatchedResponse.this.flush(() -> {
                if (target.checkError()) {
                    throw new IOException("the response could not be written");
                }
            });
        }

        @Override
        public void close() throws IOException {
            send(true, target::close);
        }
    }
}
