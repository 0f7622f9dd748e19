package dev.weir.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A plain connection that shares no code with the client under test. Bulk strings are read as ISO-8859-1. */
public final class RedisCli implements AutoCloseable {
    private final Socket socket;
    private final InputStream in;

    public RedisCli(int port) {
        this.socket = Local.io(() -> new Socket(InetAddress.getLoopbackAddress(), port));
        this.in = Local.io(() -> {
            socket.setSoTimeout(10_000);
            socket.setTcpNoDelay(true);
            return new BufferedInputStream(socket.getInputStream());
        });
    }

    /** Sends a command, and returns its reply as text; nil is empty. */
    public String call(Object... command) {
        return String.join("\n", list(command));
    }

    /** Sends a command, and returns its reply's items, with nested lists flattened. */
    public synchronized List<String> list(Object... command) {
        return Local.io(() -> {
            StringBuilder request = new StringBuilder("*" + command.length + "\r\n");
            for (Object word : command) {
                request.append('$')
                        .append(word.toString().length())
                        .append("\r\n")
                        .append(word)
                        .append("\r\n");
            }
            socket.getOutputStream().write(request.toString().getBytes(ISO_8859_1));
            List<String> items = new ArrayList<>();
            read(items);
            return items;
        });
    }

    private void read(List<String> items) throws IOException {
        int type = in.read();
        StringBuilder line = new StringBuilder();
        for (int c = in.read(); c != '\n'; c = in.read()) {
            if (c < 0) {
                throw new IOException("Redis closed the connection");
            }
            line.append((char) c);
        }
        String text = line.toString().strip();
        switch (type) {
            case '-' -> throw new IllegalStateException(text);
            case '*' -> {
                for (int i = Integer.parseInt(text); i > 0; i--) {
                    read(items);
                }
            }
            case '$' -> {
                int length = Integer.parseInt(text);
                items.add(length < 0 ? "" : new String(in.readNBytes(length + 2), 0, length, ISO_8859_1));
            }
            default -> items.add(text);
        }
    }

    /** How many scripts Redis has been asked to run. */
    public long scriptCalls() {
        return Pattern.compile("cmdstat_eval(?:sha)?:calls=(\\d+)")
                .matcher(call("INFO", "commandstats"))
                .results()
                .mapToLong(found -> Long.parseLong(found.group(1)))
                .sum();
    }

    /** How many others are connected. */
    public long otherClients() {
        return call("CLIENT", "LIST").lines().count() - 1;
    }

    @Override
    public void close() {
        Local.io(() -> {
            socket.close();
            return true;
        });
    }
}
