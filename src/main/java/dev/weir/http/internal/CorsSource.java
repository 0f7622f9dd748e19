package dev.weir.http.internal;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

/** A framework's CORS rules, which it would have applied had the request got as far. An adapter offers it as a component. */
public interface CorsSource {
    /** Lets the request's origin read the response, if the rules allow that. */
    void allowOrigin(HttpServletRequest request, HttpServletResponse response);
}
