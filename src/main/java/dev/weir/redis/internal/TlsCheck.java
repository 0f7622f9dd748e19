package dev.weir.redis.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;

/**
 * Finds out whether a connection failed because one side speaks TLS and the other does not, which Redisson reports as a
 * mere timeout. It tries the configured address the other way, and sends no password.
 */
final class TlsCheck {
    private static final int PATIENCE_MILLIS = 500;
    private static final Pattern ADDRESS = Pattern.compile("(?:redis|valkey)(s?)://(?:.*@)?(.+):(\\d{1,5})(?:/.*)?");

    private TlsCheck() {}

    /** The mismatch and its cure, if there is one. Blocks. */
    static Optional<String> mismatch(String address) {
        Matcher parts = ADDRESS.matcher(address);
        if (!parts.matches()) {
            return Optional.empty();
        }
        String place = parts.group(2) + ":" + parts.group(3);
        try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(parts.group(2), Integer.parseInt(parts.group(3))), PATIENCE_MILLIS);
            socket.setSoTimeout(PATIENCE_MILLIS);
            if (parts.group(1).isEmpty()) {
                return Optional.of(place + " speaks TLS. Write rediss:// in place of redis://.")
                        .filter(unused -> speaksTls(socket));
            }
            socket.getOutputStream().write("PING\r\n".getBytes(US_ASCII));
            int reply = socket.getInputStream().read();
            return Optional.of(
                            place + " does not speak TLS. Write redis:// in place of rediss://, or name the TLS port.")
                    .filter(unused -> reply == '+' || reply == '-');
        } catch (IOException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** A certificate that is not trusted shows it just as well as a handshake. */
    private static boolean speaksTls(Socket plain) {
        SSLSocketFactory factory = (SSLSocketFactory) SSLSocketFactory.getDefault();
        try (SSLSocket socket = (SSLSocket) factory.createSocket(
                plain, ((InetSocketAddress) plain.getRemoteSocketAddress()).getHostString(), plain.getPort(), true)) {
            socket.startHandshake();
            return true;
        } catch (IOException e) {
            return e.getCause() instanceof CertificateException;
        }
    }
}
