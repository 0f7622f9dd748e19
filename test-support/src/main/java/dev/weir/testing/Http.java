package dev.weir.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A small client for one application, which sends paths exactly as they are written. */
public record Http(String base, List<String> headers) {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public record Answer(int status, String body, HttpHeaders headers) {
        /** All lines of a header; empty if there are none. */
        public String header(String name) {
            return String.join(", ", headers.allValues(name));
        }
    }

    public Http(String base) {
        this(base.replaceFirst("/$", ""), List.of());
    }

    public Http with(String header, String value) {
        return new Http(
                base, Stream.concat(headers.stream(), Stream.of(header, value)).toList());
    }

    public Http signedIn(String user, String password) {
        return with(
                "Authorization",
                "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)));
    }

    public Answer get(String path) {
        return send("GET", path, "");
    }

    /** Posts a form of names and values in turn. */
    public Answer form(String path, String... fields) {
        StringJoiner body = new StringJoiner("&");
        for (int i = 0; i < fields.length; i += 2) {
            body.add(fields[i] + "=" + URLEncoder.encode(fields[i + 1], UTF_8));
        }
        return with("Content-Type", "application/x-www-form-urlencoded").send("POST", path, body.toString());
    }

    /** Posts the same as a browser's multipart form. */
    public Answer multipart(String path, String... fields) {
        StringBuilder body = new StringBuilder();
        for (int i = 0; i < fields.length; i += 2) {
            body.append("--edge\r\nContent-Disposition: form-data; name=\"" + fields[i] + "\"\r\n\r\n" + fields[i + 1]
                    + "\r\n");
        }
        return post(path, "multipart/form-data; boundary=edge", body + "--edge--\r\n");
    }

    public Answer post(String path, String type, String body) {
        return post(path, type, body.getBytes(UTF_8));
    }

    public Answer post(String path, String type, byte[] body) {
        return with("Content-Type", type).exchange("POST", path, HttpRequest.BodyPublishers.ofByteArray(body));
    }

    /** Posts a form of some text over and over, in chunks, so that its length is not known ahead. */
    public Answer streamForm(String path, String text, int length) {
        byte[] form = Arrays.copyOf(text.repeat(length / text.length() + 1).getBytes(UTF_8), length);
        return with("Content-Type", "application/x-www-form-urlencoded")
                .exchange("POST", path, HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(form)));
    }

    public Answer send(String method, String path, String body) {
        return exchange(
                method,
                path,
                body.isEmpty() ? HttpRequest.BodyPublishers.noBody() : HttpRequest.BodyPublishers.ofString(body));
    }

    /** Takes the status of a GET, and closes the connection without reading the body. */
    public int hangUpOn(String path) throws IOException {
        HttpResponse<InputStream> response = open(path);
        response.body().close();
        return response.statusCode();
    }

    /** Returns when the headers of a GET have come. */
    public HttpResponse<InputStream> open(String path) {
        return Local.io(() -> CLIENT.send(
                request("GET", path, HttpRequest.BodyPublishers.noBody()), HttpResponse.BodyHandlers.ofInputStream()));
    }

    private HttpRequest request(String method, String path, HttpRequest.BodyPublisher body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + path))
                .timeout(Duration.ofSeconds(60))
                .method(method, body);
        if (!headers.isEmpty()) {
            request.headers(headers.toArray(String[]::new));
        }
        return request.build();
    }

    private Answer exchange(String method, String path, HttpRequest.BodyPublisher body) {
        HttpResponse<String> response =
                Local.io(() -> CLIENT.send(request(method, path, body), HttpResponse.BodyHandlers.ofString()));
        return new Answer(response.statusCode(), response.body(), response.headers());
    }

    /** The statuses of the same GET, sent several times in a row. */
    public List<Integer> statuses(String path, int times) {
        return IntStream.range(0, times).mapToObj(i -> get(path).status()).toList();
    }
}
