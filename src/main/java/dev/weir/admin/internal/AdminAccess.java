package dev.weir.admin.internal;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;

/** Has a servlet container say who may use the operator's routes. */
final class AdminAccess {

    /** The container has written a challenge or a login page. */
    static final int ANSWERED = 0;

    private AdminAccess() {}

    /** Has the container sign the caller in if it must. Returns 200, 401, 403 or {@link #ANSWERED}. */
    static int statusFor(HttpServletRequest request, HttpServletResponse response, String role, boolean isApi)
            throws IOException {
        if (request.getUserPrincipal() == null) {
            if (isApi && hasLostItsSession(request)) {
                return HttpServletResponse.SC_UNAUTHORIZED;
            }
            if (!signIn(request, isApi ? withoutErrorPage(response) : response)) {
                boolean isEmpty = !response.isCommitted()
                        && response.getContentType() == null
                        && !response.containsHeader("Location");
                return isEmpty ? HttpServletResponse.SC_UNAUTHORIZED : ANSWERED;
            }
        }
        return request.isUserInRole(role) ? HttpServletResponse.SC_OK : HttpServletResponse.SC_FORBIDDEN;
    }

    /** Asked to sign this caller in, a container would give the page's script a login form, and lead back to JSON. */
    private static boolean hasLostItsSession(HttpServletRequest request) {
        return request.getHeader(AdminRoutes.CHANGE_HEADER) != null
                && request.getHeader("Authorization") == null
                && request.getRequestedSessionId() != null
                && !request.isRequestedSessionIdValid();
    }

    private static HttpServletResponse withoutErrorPage(HttpServletResponse response) {
        return new HttpServletResponseWrapper(response) {
            @Override
            public void sendError(int status) {
                setStatus(status);
            }

            @Override
            public void sendError(int status, String message) {
                setStatus(status);
            }
        };
    }

    private static boolean signIn(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try {
            return request.authenticate(response) && request.getUserPrincipal() != null;
        } catch (ServletException | IllegalStateException noLoginConfigured) {
            return false;
        }
    }
}
