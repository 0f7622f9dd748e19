package dev.weir.spring.internal;

import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;
import org.springframework.security.web.csrf.CsrfToken;

/** Spring Security refuses a POST without its token, so the operator's page must be told that. */
final class CsrfHeader {
    private CsrfHeader() {}

    static @Nullable String of(HttpServletRequest request) {
        return request.getAttribute(CsrfToken.class.getName()) instanceof CsrfToken token
                ? token.getHeaderName() + " " + token.getToken()
                : null;
    }
}
