package dev.weir.admin.internal;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Who may use the operator's routes, and from where. */
final class AdminAccess {
    /** A form on another site cannot send a header. */
    static final String CHANGE_HEADER = "X-Weir-Admin";

    private AdminAccess() {}

    /** Has the container sign the caller in if it must. If this returns false, the response has been written. */
    static boolean admit(HttpServletRequest request, HttpServletResponse response, String role) throws IOException {
        if (request.getUserPrincipal() == null && !signIn(request, response)) {
            // Anything but a plain, empty 200 is the container's own challenge or login page.
            if (!response.isCommitted()
                    && response.getStatus() == HttpServletResponse.SC_OK
                    && response.getContentType() == null) {
                response.sendError(HttpServletResponse.SC_UNAUTHORIZED);
            }
            return false;
        }
        if (!request.isUserInRole(role)) {
            response.sendError(HttpServletResponse.SC_FORBIDDEN);
            return false;
        }
        return true;
    }

    private static boolean signIn(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try {
            return request.authenticate(response) && request.getUserPrincipal() != null;
        } catch (ServletException | IllegalStateException noLoginConfigured) {
            return false;
        }
    }

    /** The header alone would not do in an application whose CORS filter lets any site send any header. */
    static boolean isFromOurOwnPage(HttpServletRequest request) {
        String site = request.getHeader("Sec-Fetch-Site");
        String origin = request.getHeader("Origin");
        boolean sameOrigin = site != null
                ? site.equals("same-origin")
                : origin == null || origin.endsWith("://" + request.getHeader("Host"));
        return sameOrigin && request.getHeader(CHANGE_HEADER) != null;
    }
}
