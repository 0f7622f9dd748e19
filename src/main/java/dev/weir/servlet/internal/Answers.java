package dev.weir.servlet.internal;

import dev.weir.http.internal.Answer;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Sends Weir's own responses through the Servlet API. */
public final class Answers {
    private Answers() {}

    public static void send(Answer answer, HttpServletResponse response) throws IOException {
        response.setStatus(answer.status());
        answer.headers().forEach(response::setHeader);
        answer.body().writeTo(response.getOutputStream());
    }
}
