package dev.weir.example;

import dev.weir.Decision;
import dev.weir.http.RefusalWriter;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** The reports' clients expect an envelope of their own. For other refusals this writes nothing, so Weir does. */
@ApplicationScoped
public class ReportsEnvelope implements RefusalWriter {
    @Override
    public void write(HttpServletRequest request, HttpServletResponse response, Decision decision) throws IOException {
        if (decision.violatedPolicies().contains("reports")) {
            // The message is our own setting, and has no character that JSON must escape.
            response.setContentType("application/json");
            response.getWriter()
                    .write("{\"ok\":false,\"error\":{\"code\":\"QUOTA\",\"message\":\""
                            + decision.message().orElse("") + "\"}}");
        }
    }
}
