package dev.weir.cdi.internal;

import dev.weir.method.internal.LostAnnotations;
import jakarta.enterprise.inject.spi.ProcessProducer;
import jakarta.enterprise.inject.spi.Producer;
import java.lang.reflect.Member;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Warns when a producer hands out an annotated object that it has made itself, which CDI does not intercept. */
final class ProducedObjects {
    private final Set<Class<?>> seen = ConcurrentHashMap.newKeySet();

    <T> void watch(ProcessProducer<?, T> event, Consumer<String> warn) {
        Producer<T> producer = event.getProducer();
        Member member = event.getAnnotatedMember().getJavaMember();
        String where = member.getDeclaringClass().getName() + "." + member.getName();
        event.configureProducer().produceWith(context -> {
            T made = producer.produce(context);
            if (made != null && seen.add(made.getClass()) && isUnintercepted(made.getClass())) {
                warn.accept("@RateLimited does not limit the " + made.getClass().getName() + " that " + where
                        + " produces, because CDI intercepts only what it has made itself. Inject the bean into the"
                        + " producer and return that.");
            }
            return made;
        });
    }

    /** What CDI intercepts, or a client proxy of it, is of a class that the container has generated. */
    private static boolean isUnintercepted(Class<?> type) {
        boolean generated = Proxy.isProxyClass(type)
                || type.getName().matches(".*(?:\\$\\$_?Weld|\\$\\$Owb|_Subclass|_ClientProxy|\\$\\$\\$view|__EJB).*");
        return !generated && LostAnnotations.isTheApplications(type) && LostAnnotations.mentionLimits(type);
    }
}
