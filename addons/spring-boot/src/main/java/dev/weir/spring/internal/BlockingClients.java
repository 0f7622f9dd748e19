package dev.weir.spring.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.internal.client.OutgoingCall;
import dev.weir.internal.engine.Engine;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpRequest;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

/** Has a {@code RestClient} or a {@code RestTemplate} keep to the policies' {@code urls}. */
record BlockingClients(Supplier<Engine> engine) implements ClientHttpRequestInterceptor {
    /**
     * Returns the bean, or what stands in for it. A client that is built goes last, so that it sees the headers of the
     * others.
     */
    Object limit(Object bean) {
        if (bean instanceof RestClient.Builder builder) {
            return builder.requestInterceptors(this::putLastIn);
        }
        if (bean instanceof RestClient client && bean.getClass().getName().startsWith("org.springframework.")) {
            return client.mutate().requestInterceptors(this::putLastIn).build();
        }
        if (bean instanceof RestTemplate template) {
            putLastIn(template.getInterceptors());
        }
        // Boot 4 has moved this class, and kept the method.
        if (bean.getClass().getName().matches("org\\.springframework\\.boot\\..*\\.RestTemplateBuilder")) {
            return requireNonNull(ReflectionUtils.invokeMethod(
                    ClassUtils.getMethod(bean.getClass(), "additionalInterceptors", Collection.class),
                    bean,
                    List.of(this)));
        }
        return bean;
    }

    private void putLastIn(List<ClientHttpRequestInterceptor> interceptors) {
        interceptors.removeIf(BlockingClients.class::isInstance);
        interceptors.add(this);
    }

    @Override
    public ClientHttpResponse intercept(HttpRequest request, byte[] body, ClientHttpRequestExecution next)
            throws IOException {
        OutgoingCall call = OutgoingCall.of(
                engine.get(), request.getMethod().name(), request.getURI(), request.getHeaders()::getFirst);
        if (call == null) {
            return next.execute(request, body);
        }
        call.admit();
        try {
            ClientHttpResponse response = next.execute(request, body);
            call.await(call.answered(SpringAnswers.of(response.getStatusCode(), response.getHeaders())));
            return new Ending(response, call);
        } catch (IOException | RuntimeException e) {
            call.await(call.end());
            throw e;
        }
    }

    private record Ending(ClientHttpResponse response, OutgoingCall call) implements ClientHttpResponse {
        @Override
        public HttpStatusCode getStatusCode() throws IOException {
            return response.getStatusCode();
        }

        @Override
        public String getStatusText() throws IOException {
            return response.getStatusText();
        }

        @Override
        public HttpHeaders getHeaders() {
            return response.getHeaders();
        }

        /** Spring leaves the response open where it hands the body on as a stream. */
        @Override
        public InputStream getBody() throws IOException {
            return new FilterInputStream(response.getBody()) {
                @Override
                public void close() throws IOException {
                    try {
                        super.close();
                    } finally {
                        call.await(call.end());
                    }
                }
            };
        }

        @Override
        public void close() {
            try {
                response.close();
            } finally {
                call.await(call.end());
            }
        }
    }
}
