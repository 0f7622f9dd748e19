package dev.weir.it.probe.signin;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.inject.Qualifier;
import jakarta.security.enterprise.AuthenticationException;
import jakarta.security.enterprise.AuthenticationStatus;
import jakarta.security.enterprise.authentication.mechanism.http.BasicAuthenticationMechanismDefinition;
import jakarta.security.enterprise.authentication.mechanism.http.FormAuthenticationMechanismDefinition;
import jakarta.security.enterprise.authentication.mechanism.http.HttpAuthenticationMechanism;
import jakarta.security.enterprise.authentication.mechanism.http.HttpMessageContext;
import jakarta.security.enterprise.authentication.mechanism.http.LoginToContinue;
import jakarta.security.enterprise.credential.Credential;
import jakarta.security.enterprise.credential.UsernamePasswordCredential;
import jakarta.security.enterprise.identitystore.CredentialValidationResult;
import jakarta.security.enterprise.identitystore.IdentityStore;
import jakarta.security.enterprise.identitystore.IdentityStoreHandler;
import jakarta.servlet.annotation.HttpConstraint;
import jakarta.servlet.annotation.ServletSecurity;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Set;

/** Ways to sign in by Jakarta Security. An application has some of them, and the store. */
public class Mechanisms {
    @ApplicationScoped
    public static class Store implements IdentityStore {
        @Override
        public CredentialValidationResult validate(Credential credential) {
            return credential instanceof UsernamePasswordCredential tried
                            && Passwords.check(tried.getCaller(), tried.getPasswordAsString())
                    ? new CredentialValidationResult(tried.getCaller(), Set.of("user"))
                    : CredentialValidationResult.INVALID_RESULT;
        }
    }

    /** Answers with the user's name, and the length of the body. */
    @WebServlet("/secret/*")
    @ServletSecurity(@HttpConstraint(rolesAllowed = "user"))
    public static class Secret extends HttpServlet {
        @Override
        protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.setStatus("/missing".equals(request.getPathInfo()) ? 404 : 200);
            response.getWriter()
                    .print(request.getRemoteUser() + " "
                            + request.getInputStream().readAllBytes().length);
        }
    }

    @ApplicationScoped
    @FormAuthenticationMechanismDefinition(
            loginToContinue = @LoginToContinue(loginPage = "/checks", errorPage = "/failed", useForwardToLogin = false))
    public static class Form {}

    @ApplicationScoped
    @BasicAuthenticationMechanismDefinition
    public static class Basic {}

    /** The server calls this one, which looks among all mechanisms for the one that suits the request. */
    @ApplicationScoped
    public static class Chooser implements HttpAuthenticationMechanism {
        @Inject
        @Any
        Instance<HttpAuthenticationMechanism> all;

        @Override
        public AuthenticationStatus validateRequest(
                HttpServletRequest request, HttpServletResponse response, HttpMessageContext context)
                throws AuthenticationException {
            return request.getParameter("username") == null
                    ? context.doNothing()
                    : all.stream()
                            .filter(Redirecting.class::isInstance)
                            .findAny()
                            .orElseThrow()
                            .validateRequest(request, response, context);
        }
    }

    @Qualifier
    @Retention(RetentionPolicy.RUNTIME)
    public @interface ForBrowsers {}

    /** It answers a right and a wrong password alike, so only the store's result tells them apart. */
    @ApplicationScoped
    @ForBrowsers
    public static class Redirecting implements HttpAuthenticationMechanism {
        @Inject
        IdentityStoreHandler stores;

        @Override
        public AuthenticationStatus validateRequest(
                HttpServletRequest request, HttpServletResponse response, HttpMessageContext context) {
            var tried =
                    new UsernamePasswordCredential(request.getParameter("username"), request.getParameter("password"));
            return context.redirect(
                    request.getContextPath() + "/" + stores.validate(tried).getStatus());
        }
    }

    /**
     * It checks the password by itself, so Weir sees only that it has answered. WildFly locks a user of its own realm whom a
     * mechanism signs in often, so this must be none that another test signs in there.
     */
    @ApplicationScoped
    public static class Json implements HttpAuthenticationMechanism {
        @Override
        public AuthenticationStatus validateRequest(
                HttpServletRequest request, HttpServletResponse response, HttpMessageContext context) {
            if (request.getHeader("X-Token") != null) {
                return context.notifyContainerAboutLogin("regular", Set.of("user"));
            }
            if (!request.getMethod().equals("POST")) {
                return context.doNothing();
            }
            try {
                String json = new String(context.getRequest().getInputStream().readAllBytes(), UTF_8);
                return Passwords.check(Passwords.field("username", json), Passwords.field("password", json))
                        ? context.notifyContainerAboutLogin("regular", Set.of("user"))
                        : context.responseUnauthorized();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
