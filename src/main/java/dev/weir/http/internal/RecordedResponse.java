package dev.weir.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.ByteArrayOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Takes down the status and body that a {@code RefusalWriter} writes, so that a servlet and Jakarta REST can each
 * send them in their own way. Headers go straight through.
 */
final class RecordedResponse extends HttpServletResponseWrapper {
    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset=\"?([\\w-]+)");

    private final ByteArrayOutputStream body = new ByteArrayOutputStream();
    private int status;
    private @Nullable String contentType;
    private Charset charset = UTF_8;
    private @Nullable PrintWriter writer;
    private boolean touched;
    private @Nullable String errorPageMessage;

    RecordedResponse(HttpServletResponse response, int status) {
        super(response);
        this.status = status;
    }

    /** Null if the writer wrote nothing. */
    @Nullable
    Reply reply() {
        String type = contentType;
        if (writer != null) {
            writer.flush();
            type = type == null || CHARSET.matcher(type).find() ? type : type + ";charset=" + charset.name();
        }
        return touched ? new Reply(status, type, ByteBuffer.wrap(body.toByteArray()), errorPageMessage) : null;
    }

    @Override
    public void setStatus(int code) {
        status = code;
        touched = true;
    }

    @Override
    public int getStatus() {
        return status;
    }

    @Override
    public void sendError(int code) {
        sendError(code, "");
    }

    @Override
    public void sendError(int code, @Nullable String message) {
        setStatus(code);
        errorPageMessage = requireNonNullElse(message, "");
    }

    @Override
    public void sendRedirect(String location) {
        setStatus(SC_FOUND);
        setHeader("Location", location);
    }

    @Override
    public void setHeader(String name, String value) {
        if (name.equalsIgnoreCase("Content-Type")) {
            setContentType(value);
        } else if (!name.equalsIgnoreCase("Content-Length")) {
            super.setHeader(name, value);
        }
    }

    @Override
    public void setContentType(String type) {
        contentType = type;
        Matcher named = CHARSET.matcher(type);
        if (named.find()) {
            setCharacterEncoding(named.group(1));
        }
    }

    @Override
    public void setCharacterEncoding(String name) {
        charset = writer == null ? Charset.forName(name) : charset;
    }

    @Override
    public void setContentLength(int length) {}

    @Override
    public void setContentLengthLong(long length) {}

    @Override
    public void flushBuffer() {}

    @Override
    public PrintWriter getWriter() {
        touched = true;
        if (writer == null) {
            writer = new PrintWriter(new OutputStreamWriter(body, charset));
        }
        return writer;
    }

    @Override
    public ServletOutputStream getOutputStream() {
        touched = true;
        return new ServletOutputStream() {
            @Override
            public void write(int b) {
                body.write(b);
            }

            @Override
            public void write(byte[] bytes, int from, int length) {
                body.write(bytes, from, length);
            }

            @Override
            public boolean isReady() {
                return true;
            }

            @Override
            public void setWriteListener(WriteListener listener) {
                throw new IllegalStateException("a refusal is written at once");
            }
        };
    }
}
