package dev.weir.cdi.internal;

import jakarta.annotation.Priority;
import jakarta.enterprise.util.AnnotationLiteral;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import java.io.Serializable;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Stands around an authentication mechanism that the application has written, or around its class that chooses among
 * several. It runs before Jakarta Security's own interceptors (200 and up), which may answer a login by themselves.
 */
@Interceptor
@SignInInterceptor.SignIn
@Priority(Interceptor.Priority.PLATFORM_BEFORE + 180)
public class SignInInterceptor implements Serializable {
    private static final long serialVersionUID = 1L;

    @InterceptorBinding
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE, ElementType.METHOD})
    public @interface SignIn {}

    static final class Binding extends AnnotationLiteral<SignIn> implements SignIn {}

    public SignInInterceptor() {}

    @AroundInvoke
    public Object count(InvocationContext invocation) throws Exception {
        return JakartaSecurity.intercept(invocation);
    }
}
