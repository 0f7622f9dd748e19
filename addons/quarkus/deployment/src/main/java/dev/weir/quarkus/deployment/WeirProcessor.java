package dev.weir.quarkus.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.weir.RateLimitExceededException;
import dev.weir.RateLimitListener;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.Store;
import dev.weir.caller.KeyResolver;
import dev.weir.caller.internal.BadCallException;
import dev.weir.cdi.RateLimited;
import dev.weir.http.RefusalRenderer;
import dev.weir.quarkus.internal.ChecksPasswords;
import dev.weir.quarkus.internal.LimitInterceptor;
import dev.weir.quarkus.internal.LimiterProducer;
import dev.weir.quarkus.internal.PasswordInterceptor;
import dev.weir.quarkus.internal.QuarkusWeir;
import dev.weir.quarkus.internal.RefusalMapper;
import dev.weir.quarkus.internal.RestStages;
import dev.weir.quarkus.internal.VertxFilters;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.AnnotationsTransformerBuildItem;
import io.quarkus.arc.deployment.BeanDiscoveryFinishedBuildItem;
import io.quarkus.arc.deployment.ExcludedTypeBuildItem;
import io.quarkus.arc.deployment.UnremovableBeanBuildItem;
import io.quarkus.arc.deployment.ValidationPhaseBuildItem.ValidationErrorBuildItem;
import io.quarkus.arc.processor.BeanInfo;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.AdditionalIndexedClassesBuildItem;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import io.quarkus.deployment.builditem.FeatureBuildItem;
import io.quarkus.deployment.builditem.GeneratedResourceBuildItem;
import io.quarkus.resteasy.reactive.spi.ContainerRequestFilterBuildItem;
import io.quarkus.resteasy.reactive.spi.ContainerResponseFilterBuildItem;
import io.quarkus.resteasy.reactive.spi.ExceptionMapperBuildItem;
import io.quarkus.security.identity.IdentityProvider;
import io.quarkus.security.identity.request.UsernamePasswordAuthenticationRequest;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Priorities;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.AnnotationTransformation;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.Type;

/** Adds Weir's beans and filters to an application, and lists the classes that it reads at start. */
public final class WeirProcessor {
    private static final Set<DotName> LIMITS =
            Set.of(DotName.createSimple(RateLimited.class), DotName.createSimple(RateLimited.List.class));

    @BuildStep
    FeatureBuildItem feature() {
        return new FeatureBuildItem("weir");
    }

    @BuildStep
    AdditionalBeanBuildItem beans() {
        return AdditionalBeanBuildItem.builder()
                .addBeanClasses(
                        QuarkusWeir.class,
                        LimiterProducer.class,
                        LimitInterceptor.class,
                        PasswordInterceptor.class,
                        VertxFilters.class,
                        RestStages.class,
                        RefusalMapper.class)
                .setUnremovable()
                .build();
    }

    @BuildStep
    AdditionalIndexedClassesBuildItem annotations() {
        return new AdditionalIndexedClassesBuildItem(RateLimited.class.getName(), RateLimited.List.class.getName());
    }

    /**
     * An application may have Quarkus index all its dependencies, and the interceptor for other containers cannot run
     * here.
     */
    @BuildStep
    ExcludedTypeBuildItem otherInterceptor() {
        return new ExcludedTypeBuildItem("dev.weir.cdi.internal.*");
    }

    /** Nothing injects these, so Quarkus would remove them. */
    @BuildStep
    UnremovableBeanBuildItem components() {
        return UnremovableBeanBuildItem.beanTypes(Stream.of(
                        KeyResolver.class.getName(),
                        RateLimitListener.class.getName(),
                        RefusalRenderer.class.getName(),
                        Store.class.getName(),
                        "javax.sql.DataSource",
                        "org.redisson.api.RedissonClient",
                        "io.micrometer.core.instrument.MeterRegistry")
                .map(DotName::createSimple)
                .collect(Collectors.toSet()));
    }

    @BuildStep
    void rest(
            BuildProducer<ContainerRequestFilterBuildItem> requests,
            BuildProducer<ContainerResponseFilterBuildItem> responses,
            BuildProducer<ExceptionMapperBuildItem> mappers) {
        requests.produce(new ContainerRequestFilterBuildItem.Builder(RestStages.class.getName())
                .setPriority(Integer.MAX_VALUE)
                .setRegisterAsBean(false)
                .build());
        responses.produce(new ContainerResponseFilterBuildItem.Builder(RestStages.class.getName())
                .setPriority(1)
                .setRegisterAsBean(false)
                .build());
        for (Class<?> thrown : List.of(
                RateLimitExceededException.class, RateLimiterUnavailableException.class, BadCallException.class)) {
            mappers.produce(new ExceptionMapperBuildItem(
                    RefusalMapper.class.getName(), thrown.getName(), Priorities.USER + 1000, false));
        }
    }

    @BuildStep
    AnnotationsTransformerBuildItem watchPasswords() {
        return new AnnotationsTransformerBuildItem(AnnotationTransformation.forClasses()
                .whenClass(type -> (type.simpleName().contains("IdentityProvider")
                                || type.interfaceNames().contains(DotName.createSimple(IdentityProvider.class)))
                        && type.methods().stream()
                                .flatMap(method -> method.parameterTypes().stream())
                                .anyMatch(parameter -> parameter
                                        .name()
                                        .equals(DotName.createSimple(UsernamePasswordAuthenticationRequest.class))))
                .transform(type -> type.add(ChecksPasswords.class)));
    }

    @BuildStep
    void listClasses(
            CombinedIndexBuildItem combined,
            BeanDiscoveryFinishedBuildItem discovered,
            BuildProducer<GeneratedResourceBuildItem> resources,
            BuildProducer<ValidationErrorBuildItem> errors) {
        IndexView index = combined.getIndex();
        Set<ClassInfo> limited = limitedClasses(index);
        Set<DotName> beanTypes = discovered.getBeans().stream()
                .filter(BeanInfo::isClassBean)
                .flatMap(bean -> bean.getTypes().stream())
                .map(Type::name)
                .collect(Collectors.toSet());
        limited.stream()
                .filter(type -> !beanTypes.contains(type.name()) && !type.isInterface() && !type.isAbstract())
                .forEach(
                        type -> errors.produce(
                                new ValidationErrorBuildItem(
                                        new IllegalStateException(
                                                "@RateLimited on " + type.name()
                                                        + " limits nothing, because no bean is of that class. Give it a scope, such as @ApplicationScoped."))));
        resources.produce(listOf(
                QuarkusWeir.LIMITED,
                limited.stream().filter(type -> type.isInterface() ? isRestClient(type) : !type.isAbstract())));
        resources.produce(listOf(
                QuarkusWeir.RESOURCES,
                index.getAnnotations(Path.class).stream()
                        .filter(path -> path.target().kind() == AnnotationTarget.Kind.CLASS)
                        .map(path -> path.target().asClass())
                        .filter(type -> !isRestClient(type))));
    }

    private static boolean isRestClient(ClassInfo type) {
        return type.hasDeclaredAnnotation("org.eclipse.microprofile.rest.client.inject.RegisterRestClient");
    }

    /** Those that have the annotation, or a stereotype with it, and the classes below them. */
    private static Set<ClassInfo> limitedClasses(IndexView index) {
        Set<ClassInfo> found = new HashSet<>();
        Set<DotName> seen = new HashSet<>(LIMITS);
        for (Deque<DotName> marks = new ArrayDeque<>(LIMITS); !marks.isEmpty(); ) {
            for (AnnotationInstance mark : index.getAnnotations(marks.pop())) {
                AnnotationTarget target = mark.target();
                ClassInfo type = target.kind() == AnnotationTarget.Kind.METHOD
                        ? target.asMethod().declaringClass()
                        : target.asClass();
                if (type.isAnnotation()) {
                    if (seen.add(type.name())) {
                        marks.add(type.name());
                    }
                } else if (!type.hasDeclaredAnnotation("jakarta.interceptor.Interceptor")) {
                    found.add(type);
                    found.addAll(
                            type.isInterface()
                                    ? isRestClient(type) ? List.of() : index.getAllKnownImplementations(type.name())
                                    : index.getAllKnownSubclasses(type.name()));
                }
            }
        }
        return found;
    }

    private static GeneratedResourceBuildItem listOf(String resource, Stream<ClassInfo> classes) {
        return new GeneratedResourceBuildItem(
                resource,
                classes.map(type -> type.name() + "\n")
                        .sorted()
                        .collect(joining())
                        .getBytes(UTF_8));
    }
}
