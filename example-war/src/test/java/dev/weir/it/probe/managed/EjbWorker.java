package dev.weir.it.probe.managed;

import dev.weir.it.probe.calls.Limited;
import jakarta.ejb.AsyncResult;
import jakarta.ejb.Asynchronous;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;
import java.util.concurrent.Future;

@Stateless
public class EjbWorker {
    @Inject
    Limited limited;

    @Asynchronous
    public Future<String> call(String by) {
        return new AsyncResult<>(Limited.call(limited, by));
    }
}
