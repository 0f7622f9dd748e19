package dev.weir.stacks.app;

import dev.weir.Decision;
import dev.weir.caller.Caller;
import dev.weir.http.RefusalRenderer;
import org.springframework.stereotype.Component;

/** Has its own form for the clients that ask for it. */
@Component
class Envelope implements RefusalRenderer {
    @Override
    public void render(Caller caller, Decision decision, RefusalRenderer.Response response) {
        if (caller.header("X-Envelope").isPresent()) {
            response.status(420);
            response.body(
                    "text/plain", "zu viele für " + decision.violatedPolicies().get(0));
        }
    }
}
