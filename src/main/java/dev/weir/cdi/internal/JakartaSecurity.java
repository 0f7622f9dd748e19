package dev.weir.cdi.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.http.internal.PasswordCheck;
import dev.weir.method.internal.LostAnnotations;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.Weir;
import dev.weir.servlet.internal.ContainerSignIn;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.Decorator;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import jakarta.interceptor.InvocationContext;
import jakarta.security.enterprise.AuthenticationStatus;
import jakarta.security.enterprise.authentication.mechanism.http.HttpAuthenticationMechanism;
import jakarta.security.enterprise.authentication.mechanism.http.HttpMessageContext;
import jakarta.security.enterprise.authentication.mechanism.http.HttpMessageContextWrapper;
import jakarta.security.enterprise.credential.UsernamePasswordCredential;
import jakarta.security.enterprise.identitystore.CredentialValidationResult;
import jakarta.security.enterprise.identitystore.IdentityStoreHandler;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stands around the application's authentication mechanism, which runs before any filter, and around the check of its
 * passwords. Loaded only where Jakarta Security is present.
 *
 * <p>Each is an alternative bean that passes its calls on, and a proxy. A decorator class would not do: WildFly and Soteria
 * switch Jakarta Security on for any application that has a class or a bean of these types. Where an application
 * has several mechanisms, an alternative would change which of them it finds, so {@link SignInInterceptor} stands around
 * its own classes instead.
 */
final class JakartaSecurity {
    /** Since Jakarta Security 4, a bean of this type chooses among the mechanisms. */
    private static final String HANDLER = HttpAuthenticationMechanism.class.getName() + "Handler";

    private static final String VALIDATE_REQUEST = "validateRequest";

    /** One mechanism may call another, and only the outermost call counts. */
    private static final ThreadLocal<Boolean> IS_SIGNING_IN = new ThreadLocal<>();

    private JakartaSecurity() {}

    /** The names of a class's annotations that ask for a built-in mechanism. */
    static Stream<String> definitionsOn(AnnotatedType<?> type) {
        return type.getAnnotations().stream()
                .map(mark -> mark.annotationType().getName())
                .filter(name -> name.startsWith("jakarta.security.") && name.contains("MechanismDefinition"))
                .filter(name -> LostAnnotations.isTheApplications(type.getJavaClass()));
    }

    /** A bean of a normal scope has a proxy, so it is sure to bear an interceptor too. */
    static void interceptOwnMechanism(ProcessAnnotatedType<?> event, BeanManager manager) {
        AnnotatedType<?> type = event.getAnnotatedType();
        if (isOwnMechanism(type.getJavaClass(), type.getTypeClosure())
                && type.getAnnotations().stream().anyMatch(mark -> manager.isNormalScope(mark.annotationType()))) {
            event.configureAnnotatedType()
                    .filterMethods(method -> method.getJavaMember().getName().equals(VALIDATE_REQUEST)
                            && List.of(method.getJavaMember().getParameterTypes())
                                    .equals(List.of(
                                            HttpServletRequest.class,
                                            HttpServletResponse.class,
                                            HttpMessageContext.class)))
                    .forEach(method -> method.add(new SignInInterceptor.Binding()));
        }
    }

    private static boolean isOwnMechanism(Class<?> beanClass, Set<Type> types) {
        return types.stream()
                        .anyMatch(type -> type.equals(HttpAuthenticationMechanism.class)
                                || type.getTypeName().equals(HANDLER))
                && LostAnnotations.isTheApplications(beanClass);
    }

    /** Returns whether the application signs in by Jakarta Security. */
    static boolean addBeans(
            AfterBeanDiscovery event,
            BeanManager manager,
            Collection<String> definitions,
            Collection<Bean<?>> discovered) {
        boolean hasOne = hasOneMechanism(definitions, discovered);
        boolean hasAny =
                hasOne || discovered.stream().anyMatch(bean -> isOwnMechanism(bean.getBeanClass(), bean.getTypes()));
        if (hasOne) {
            addAlternative(HttpAuthenticationMechanism.class, event, manager, discovered);
        }
        if (hasAny) {
            addAlternative(IdentityStoreHandler.class, event, manager, discovered);
        }
        return hasAny;
    }

    private static boolean hasOneMechanism(Collection<String> definitions, Collection<Bean<?>> discovered) {
        long own = discovered.stream()
                .filter(bean -> isOfType(HttpAuthenticationMechanism.class, bean)
                        && LostAnnotations.isTheApplications(bean.getBeanClass()))
                .count();
        return own + definitions.size() == 1 && definitions.stream().noneMatch(name -> name.endsWith("$List"));
    }

    private static boolean isOfType(Class<?> type, Bean<?> bean) {
        return bean.getTypes().contains(type)
                && !(bean instanceof Decorator<?>)
                && bean.getBeanClass() != JakartaSecurity.class;
    }

    /** {@code discovered} will have all beans by the time that one of these is made. */
    private static void addAlternative(
            Class<?> type, AfterBeanDiscovery event, BeanManager manager, Collection<Bean<?>> discovered) {
        event.addBean()
                .id(JakartaSecurity.class.getName() + " " + type.getName())
                .beanClass(JakartaSecurity.class)
                .types(type, Object.class)
                .qualifiers(Default.Literal.INSTANCE, Any.Literal.INSTANCE)
                .scope(ApplicationScoped.class)
                .alternative(true)
                .priority(Integer.MAX_VALUE)
                .createWith(context ->
                        around(type, manager.getReference(replaced(type, manager, discovered), type, context)));
    }

    private static Bean<?> replaced(Class<?> type, BeanManager manager, Collection<Bean<?>> discovered) {
        Set<Bean<?>> all =
                discovered.stream().filter(bean -> isOfType(type, bean)).collect(Collectors.toSet());
        // Since Jakarta Security 4, a built-in mechanism has a qualifier of its own.
        Set<Bean<?>> plain = all.stream()
                .filter(bean -> bean.getQualifiers().contains(Default.Literal.INSTANCE))
                .collect(Collectors.toSet());
        return manager.resolve(plain.isEmpty() ? all : plain);
    }

    private static Object around(Class<?> type, Object target) {
        return Proxy.newProxyInstance(
                JakartaSecurity.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (method.getName().equals(VALIDATE_REQUEST)) {
                        return validateOnce(((HttpAuthenticationMechanism) target)::validateRequest, arguments);
                    }
                    if (method.getName().equals("validate")
                            && arguments[0] instanceof UsernamePasswordCredential tried) {
                        return validate((IdentityStoreHandler) target, tried);
                    }
                    try {
                        return method.invoke(target, arguments);
                    } catch (InvocationTargetException e) {
                        throw requireNonNull(e.getCause());
                    }
                });
    }

    /** A mechanism, or the rest of an intercepted call to one. */
    private interface Mechanism {
        AuthenticationStatus validateRequest(
                HttpServletRequest request, HttpServletResponse response, HttpMessageContext context) throws Exception;
    }

    static AuthenticationStatus intercept(InvocationContext invocation) throws Exception {
        Mechanism rest = (request, response, context) -> {
            invocation.setParameters(new Object[] {request, response, context});
            return (AuthenticationStatus) invocation.proceed();
        };
        return validateOnce(rest, invocation.getParameters());
    }

    private static AuthenticationStatus validateOnce(Mechanism mechanism, Object[] arguments) throws Exception {
        HttpServletRequest request = (HttpServletRequest) arguments[0];
        HttpServletResponse response = (HttpServletResponse) arguments[1];
        HttpMessageContext context = (HttpMessageContext) arguments[2];
        if (IS_SIGNING_IN.get() != null) {
            return mechanism.validateRequest(request, response, context);
        }
        IS_SIGNING_IN.set(true);
        try {
            return validateRequest(mechanism, request, response, context);
        } finally {
            IS_SIGNING_IN.remove();
        }
    }

    private static AuthenticationStatus validateRequest(
            Mechanism mechanism, HttpServletRequest original, HttpServletResponse response, HttpMessageContext context)
            throws Exception {
        Weir weir = Application.running().orElse(null);
        if (weir == null) {
            return mechanism.validateRequest(original, response, context);
        }
        AtomicReference<AuthenticationStatus> status = new AtomicReference<>();
        boolean admitted = ContainerSignIn.pass(weir, original, response, request -> {
            status.set(
                    request.equals(original)
                            ? mechanism.validateRequest(original, response, context)
                            : validateWrapped(mechanism, request, response, context));
            return isAnswer(status.get());
        });
        return admitted ? requireNonNull(status.get()) : AuthenticationStatus.SEND_CONTINUE;
    }

    /** Jakarta Authentication takes a wrapper only for a request that goes on, so until then only the mechanism sees it. */
    private static AuthenticationStatus validateWrapped(
            Mechanism mechanism, HttpServletRequest wrapper, HttpServletResponse response, HttpMessageContext context)
            throws Exception {
        HttpServletRequest original = context.getRequest();
        HttpMessageContext shown = new HttpMessageContextWrapper(context) {
            @Override
            public HttpServletRequest getRequest() {
                return original.equals(context.getRequest()) ? wrapper : context.getRequest();
            }
        };
        AuthenticationStatus status = mechanism.validateRequest(wrapper, response, shown);
        if (!isAnswer(status) && original.equals(context.getRequest())) {
            context.setRequest(wrapper);
        }
        return status;
    }

    private static boolean isAnswer(@Nullable AuthenticationStatus status) {
        return status == AuthenticationStatus.SEND_CONTINUE || status == AuthenticationStatus.SEND_FAILURE;
    }

    private static CredentialValidationResult validate(IdentityStoreHandler handler, UsernamePasswordCredential tried) {
        PasswordCheck check = PasswordCheck.begin(tried.getCaller());
        CredentialValidationResult result = handler.validate(tried);
        if (check != null && result.getStatus() == CredentialValidationResult.Status.VALID) {
            check.succeeded();
        } else if (check != null) {
            check.failed();
        }
        return result;
    }
}
