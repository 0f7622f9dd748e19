package dev.weir.cdi.internal;

import dev.weir.caller.internal.Request;
import dev.weir.internal.client.PartnerAnswer;
import dev.weir.internal.support.Resources;
import dev.weir.method.internal.Framework;
import dev.weir.method.internal.LostAnnotations;
import dev.weir.rest.internal.RestStatus;
import java.lang.reflect.Method;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Limited methods as Jakarta EE calls them. Any of Jakarta REST and EJB may be absent. */
public class JakartaEe implements Framework {
    static final Framework INSTANCE = new JakartaEe();

    private static final boolean HAS_EJB = Resources.hasClass("jakarta.ejb.EJBContext");
    private static final Set<String> MEANS_TO_ANSWER_LATER = Set.of(
            "jakarta.ws.rs.container.AsyncResponse", "jakarta.ws.rs.sse.SseEventSink", "jakarta.servlet.AsyncContext");

    @Override
    public Request currentCaller() {
        return HAS_EJB ? EjbCaller.INSTANCE : Request.NONE;
    }

    @Override
    public boolean answersLater(Class<?> bean, Method method) {
        return Stream.of(method.getParameterTypes()).map(Class::getName).anyMatch(MEANS_TO_ANSWER_LATER::contains);
    }

    @Override
    public int statusOfResult(@Nullable Object result) {
        return RestStatus.ofResult(result);
    }

    @Override
    public int statusOfFailure(Throwable thrown, boolean answersLater) {
        return RestStatus.ofFailure(thrown);
    }

    @Override
    public @Nullable Object entityOf(@Nullable Object result) {
        return RestStatus.entityOf(result);
    }

    @Override
    public boolean isStream(@Nullable Object result) {
        return RestStatus.isStream(result);
    }

    @Override
    public boolean isClient(Class<?> bean) {
        return bean.isInterface();
    }

    @Override
    public @Nullable PartnerAnswer answerIn(Object outcome) {
        return RestStatus.answerIn(outcome);
    }

    @Override
    public boolean isEndpoint(Class<?> bean, Method method) {
        return !bean.isInterface()
                && Stream.concat(Stream.of(bean), LostAnnotations.supertypes(bean))
                        .flatMap(type -> Stream.of(type.getAnnotations()))
                        .anyMatch(mark -> mark.annotationType().getName().equals("jakarta.ws.rs.Path"));
    }
}
