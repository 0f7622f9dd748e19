package dev.weir.servlet.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.weir.caller.internal.BadCallException;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UnsupportedEncodingException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A form post whose body both Weir and the application can read, in either order and as bytes or as parameters.
 * Asking the container for a parameter would use the body up and fix its charset. Until Weir wants the bytes,
 * this wrapper changes nothing.
 */
final class FormRequest extends HttpServletRequestWrapper {

    private final HttpServletRequest request;
    private final HttpServletResponse response;
    private @Nullable FormInput input;
    private @Nullable String encoding;
    private boolean askedForParameters;

    private @Nullable BufferedReader reader;
    private @Nullable Map<String, String[]> bodyParameters;

    private FormRequest(HttpServletRequest request, HttpServletResponse response) {
        super(request);
        this.response = response;
        this.request = request;
    }

    static HttpServletRequest wrapIfForm(HttpServletRequest request, HttpServletResponse response) {
        return hasType(request, "application/x-www-form-urlencoded") && find(request) == null
                ? new FormRequest(request, response)
                : request;
    }

    private static boolean hasType(HttpServletRequest request, String type) {
        String actual = request.getContentType();
        return actual != null && actual.stripLeading().regionMatches(true, 0, type, 0, type.length());
    }

    private static @Nullable FormRequest find(ServletRequest request) {
        if (request instanceof FormRequest form) {
            return form;
        }
        return request instanceof ServletRequestWrapper wrapper ? find(wrapper.getRequest()) : null;
    }

    /** Whether reading the parameters would have to wait for the body. */
    static boolean isUnread(HttpServletRequest request) {
        FormRequest form = find(request);
        return form != null
                && request.getContentLengthLong() != 0
                && (form.input == null ? !form.askedForParameters : form.input.whole() == null);
    }

    /** Reads the form. The result gives every value of a parameter, in the query and in the form, on any thread. */
    static Function<String, List<String>> paramsOf(HttpServletRequest request) {
        // An upload is not read, and its query could name someone other than its body does.
        if (hasType(request, "multipart/")) {
            return name -> List.of();
        }
        FormRequest form = find(request);
        ByteBuffer body = form == null ? null : form.bodyForKey();
        boolean hasBody = body != null && body.hasRemaining();
        if (form != null && !hasBody && request.getContentLengthLong() != 0) {
            // Someone had the container parse the body first, so there is nothing left to spoil.
            Map<String, List<String>> parsed = new HashMap<>();
            Collections.list(request.getParameterNames())
                    .forEach(name -> parsed.put(
                            name, List.of(requireNonNullElse(request.getParameterValues(name), new String[0]))));
            return name -> parsed.getOrDefault(name, List.of());
        }
        Charset charset = form != null && hasBody ? form.charsetForKey() : UTF_8;
        ByteBuffer query =
                ByteBuffer.wrap(requireNonNullElse(request.getQueryString(), "").getBytes(UTF_8));
        return name -> {
            List<String> values = new ArrayList<>();
            // The container has bounded the query.
            FormEncoding.find(name, query, UTF_8, Integer.MAX_VALUE, values::add);
            if (body != null) {
                FormEncoding.find(name, body, charset, ParameterLimit.MOST, values::add);
            }
            return values;
        };
    }

    /** Null if someone has read the body past this wrapper. */
    private @Nullable ByteBuffer bodyForKey() {
        try {
            if (getContentLengthLong() <= FormInput.LARGEST_BODY) {
                getInputStream().readAhead();
            }
        } catch (IOException e) {
            throw new BadCallException(400, "The form could not be read.");
        } catch (IllegalStateException readAlready) {
            return null;
        }
        ByteBuffer body = input == null ? null : input.whole();
        if (body == null) {
            throw new BadCallException(413, "The form is larger than 2 MiB.");
        }
        return body;
    }

    /** The client names the charset, and must not get a new key for the same bytes by naming an odd one. */
    private Charset charsetForKey() {
        try {
            Charset charset = charset(UTF_8);
            if (new String("name=%41".getBytes(US_ASCII), charset).equals("name=%41")) {
                return charset;
            }
        } catch (IllegalArgumentException unknown) {
            // Refused below.
        }
        throw new BadCallException(400, "The form's charset is not supported.");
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
    public FormInput getInputStream() throws IOException {
        if (input == null) {
            input = new FormInput(request.getInputStream(), this);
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
        askedForParameters = true;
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

    /** Left alone, the async context would hold the container's request, whose body is gone. */
    @Override
    public AsyncContext startAsync() {
        return input == null ? super.startAsync() : super.startAsync(this, response);
    }
}
