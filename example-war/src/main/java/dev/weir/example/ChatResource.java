package dev.weir.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.enterprise.context.RequestScoped;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;

/** Two slow answers. Neither has an annotation: the settings limit them by their paths. */
@Path("/")
@Produces("text/plain;charset=UTF-8")
@RequestScoped
public class ChatResource {
    private static final int TOKENS_A_WORD = 50;
    private static final int MOST_WORDS = 100;
    private static final int EXPORT_ROWS = 20;

    /** Stands in for a language model, which knows what an answer has cost only when it has given it. */
    @GET
    @Path("chat")
    public StreamingOutput chat(
            @QueryParam("words") @DefaultValue("10") int words, @Context HttpServletRequest request) {
        return out -> {
            int sent = 0;
            try {
                for (; sent < Math.min(words, MOST_WORDS); sent++) {
                    sendSlowly("word ", out);
                }
            } finally {
                request.setAttribute("tokens", sent * TOKENS_A_WORD);
            }
        };
    }

    @GET
    @Path("archive")
    public StreamingOutput archive() {
        return out -> {
            for (int row = 1; row <= EXPORT_ROWS; row++) {
                sendSlowly((1000 + row) + ",42.00\n", out);
            }
        };
    }

    private static void sendSlowly(String text, OutputStream out) throws IOException {
        out.write(text.getBytes(UTF_8));
        out.flush();
        try {
            Thread.sleep(100);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the server is stopping");
        }
    }
}
