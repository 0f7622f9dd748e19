package dev.weir.servlet.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.weir.caller.internal.BadCallException;
import dev.weir.http.internal.BodyFields;
import dev.weir.http.internal.BodyType;
import dev.weir.http.internal.FormEncoding;
import dev.weir.runtime.internal.BodyUse;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.Part;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UnsupportedEncodingException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A request whose body both Weir and the application can read, in either order, and a form's as bytes or as parameters.
 * Asking the container for a parameter would use the body up and fix its charset. Until Weir wants the bytes, this
 * wrapper changes nothing.
 */
final class BodyRequest extends HttpServletRequestWrapper {

    private final HttpServletRequest request;
    private final HttpServletResponse response;
    private @Nullable BodyInput input;
    private @Nullable String encoding;
    private boolean isParsedByContainer;

    private @Nullable BufferedReader reader;
    private @Nullable Map<String, String[]> bodyParameters;

    private BodyRequest(HttpServletRequest request, HttpServletResponse response) {
        super(request);
        this.response = response;
        this.request = request;
    }

    /** Wraps a request whose body a policy may read. */
    static HttpServletRequest wrap(HttpServletRequest request, HttpServletResponse response, BodyUse use) {
        return use != BodyUse.NONE && BodyReader.typeOf(request).isReadBy(use) && find(request) == null
                ? new BodyRequest(request, response)
                : request;
    }

    static @Nullable BodyRequest find(ServletRequest request) {
        if (request instanceof BodyRequest body) {
            return body;
        }
        return request instanceof ServletRequestWrapper wrapper ? find(wrapper.getRequest()) : null;
    }

    /** Whether anyone has taken the body as bytes, so that the container can no longer parse it. */
    boolean isOpened() {
        return input != null;
    }

    /** Whether reading the parameters would have to wait for the body. */
    boolean isUnread() {
        return input == null ? !isParsedByContainer : input.whole() == null;
    }

    /** The body's bytes, which are none if someone has read them past this wrapper. */
    ByteBuffer whole() {
        try {
            if (getContentLengthLong() <= BodyFields.LARGEST_BODY) {
                getInputStream().readAhead();
            }
        } catch (IOException e) {
            throw new BadCallException(400, "The body could not be read.");
        } catch (IllegalStateException readAlready) {
            return ByteBuffer.allocate(0);
        }
        ByteBuffer body = input == null ? null : input.whole();
        if (body == null) {
            throw BodyFields.tooLarge();
        }
        return body;
    }

    private Charset charset(Charset otherwise) {
        String name = getCharacterEncoding();
        return name == null ? otherwise : Charset.forName(name);
    }

    @Override
    public void setCharacterEncoding(String name) throws UnsupportedEncodingException {
        super.setCharacterEncoding(name);
        encoding = name;
    }

    @Override
    public @Nullable String getCharacterEncoding() {
        return encoding != null ? encoding : super.getCharacterEncoding();
    }

    @Override
    public BodyInput getInputStream() throws IOException {
        if (input == null) {
            input = new BodyInput(request.getInputStream(), this);
        }
        return input;
    }

    @Override
    public BufferedReader getReader() throws IOException {
        if (reader == null) {
            reader = new BufferedReader(new InputStreamReader(getInputStream(), charset(ISO_8859_1)));
        }
        return reader;
    }

    private Map<String, String[]> bodyParameters() {
        if (BodyReader.typeOf(this) != BodyType.FORM) {
            return Map.of();
        }
        isParsedByContainer = true;
        ByteBuffer body = input == null ? null : input.whole();
        if (body == null || !getMethod().equals("POST")) {
            return Map.of();
        }
        if (bodyParameters == null) {
            Map<String, List<String>> lists = new LinkedHashMap<>();
            FormEncoding.parse(
                    body,
                    charset(ISO_8859_1),
                    ParameterLimit.MOST,
                    (name, value) -> lists.computeIfAbsent(name, unused -> new ArrayList<>())
                            .add(value));
            Map<String, String[]> arrays = new LinkedHashMap<>();
            lists.forEach((name, values) -> arrays.put(name, values.toArray(String[]::new)));
            bodyParameters = arrays;
        }
        return bodyParameters;
    }

    @Override
    public String @Nullable [] getParameterValues(String name) {
        String[] inQuery = super.getParameterValues(name);
        String[] inBody = bodyParameters().get(name);
        if (inQuery == null || inBody == null) {
            return inQuery == null ? inBody : inQuery;
        }
        return Stream.concat(Stream.of(inQuery), Stream.of(inBody)).toArray(String[]::new);
    }

    @Override
    public @Nullable String getParameter(String name) {
        String inQuery = super.getParameter(name);
        String[] inBody = bodyParameters().get(name);
        return inQuery != null || inBody == null ? inQuery : inBody[0];
    }

    @Override
    public Map<String, String[]> getParameterMap() {
        Map<String, String[]> all = new LinkedHashMap<>(super.getParameterMap());
        bodyParameters().keySet().forEach(name -> all.put(name, requireNonNull(getParameterValues(name))));
        return Collections.unmodifiableMap(all);
    }

    @Override
    public Enumeration<String> getParameterNames() {
        return Collections.enumeration(getParameterMap().keySet());
    }

    @Override
    public Collection<Part> getParts() throws IOException, ServletException {
        Collection<Part> parts = super.getParts();
        isParsedByContainer = true;
        return parts;
    }

    /** Left alone, the async context would hold the container's request, whose body is gone. */
    @Override
    public AsyncContext startAsync() {
        return input == null ? super.startAsync() : super.startAsync(this, response);
    }
}
